#pragma once

#include <breccia/core/error.hpp>
#include <cstdint>
#include <string>

namespace breccia::waterflood {

/// A box of cells, numbered x fastest, then y, then z. z points down.
struct Grid {
  int nx = 0;
  int ny = 0;
  int nz = 0;

  int cells() const { return nx * ny * nz; }
  int cell(int x, int y, int z) const { return (z * ny + y) * nx + x; }
  std::string name() const { return text(nx, " x ", ny, " x ", nz); }
};

/// The grid of the tenth SPE comparative solution project, model 2.
inline constexpr Grid spe10_grid{60, 220, 85};

/// The cells [begin, end) along an axis.
struct Interval {
  int begin = 0;
  int end = 0;

  int size() const { return end - begin; }
  /// Number `index` of `count` near-equal parts of [0, length). None is longer than the last.
  static Interval share(std::int64_t index, int count, int length) {
    return {int(index * length / count), int((index + 1) * length / count)};
  }
};

}  // namespace breccia::waterflood
