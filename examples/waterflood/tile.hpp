#pragma once

#include <breccia/examples/waterflood/grid.hpp>
#include <cstdint>
#include <utility>
#include <vector>

namespace breccia::waterflood {

/// The columns of a grid that one rank owns, through all layers, so that neither a well nor a strong
/// vertical coupling is cut. Its own cells are numbered as in a Grid, and then the ghosts that share
/// a face with them.
class Tile {
 public:
  /// Throws if the grid is too narrow for its wells, or the tile too large for 32-bit indices.
  Tile(const Grid& grid, int rank = 0, int ranks = 1);  // NOLINT(google-explicit-constructor)

  const Grid& grid() const { return grid_; }
  int owned() const { return box().cells(); }
  /// Owned cells and ghosts.
  int extent() const { return firsts_.back(); }
  bool owns(int x, int y) const { return parts_[0].holds(x, y); }
  /// The number of an owned cell or a ghost.
  int cell(int x, int y, int z) const;
  /// The rank that owns a cell, and its number there.
  std::pair<int, int> owner(int x, int y, int z) const;

  /// Calls `visit(cell, x, y, z)` for the owned cells and then the ghosts, in order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    int cell = 0;
    for (const Part& part : parts_)
      for (int z = 0; z < grid_.nz; ++z)
        for (int y = part.y.begin; y < part.y.end; ++y)
          for (int x = part.x.begin; x < part.x.end; ++x) visit(cell++, x, y, z);
  }

 private:
  struct Part {
    Interval x, y;
    bool holds(int i, int j) const { return i >= x.begin && i < x.end && j >= y.begin && j < y.end; }
    int cell(int i, int j, int z) const { return (z * y.size() + j - y.begin) * x.size() + i - x.begin; }
  };
  Grid box() const { return {parts_[0].x.size(), parts_[0].y.size(), grid_.nz}; }

  Grid grid_;
  int across_ = 1, along_ = 1;  // the tiles along x and y
  std::vector<Part> parts_;     // the owned columns, and the ghosts on each side
  std::vector<int> firsts_;
};

enum class Axis : std::uint8_t { x, y, z, none };

/// For each owned cell, itself and the cells that share a face with it, in compressed rows.
struct Stencil {
  std::vector<int> offsets;
  std::vector<int> columns;
  std::vector<Axis> axes;  ///< Across which the two meet.
};

/// A cell whose entry in `joined` is true also gets the rest of its column.
Stencil seven_point_stencil(const Tile& tile, const std::vector<bool>& joined = {});

}  // namespace breccia::waterflood
