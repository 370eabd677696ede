#pragma once

#include <string>
#include <vector>

namespace breccia::waterflood {

/// A box of cells, numbered x fastest, then y, then z. z points down.
struct Grid {
  int nx = 0;
  int ny = 0;
  int nz = 0;

  int cells() const { return nx * ny * nz; }
  int cell(int x, int y, int z) const { return (z * ny + y) * nx + x; }
  /// Like "60 x 220 x 85".
  std::string name() const;
  /// Throws if the grid is too narrow for its wells, or too large for 32-bit indices.
  void validate() const;
};

/// The grid of the tenth SPE comparative solution project, model 2.
inline constexpr Grid spe10_grid{60, 220, 85};

/// For each cell, itself and the cells that share a face with it, in compressed rows and in order.
struct Stencil {
  std::vector<int> offsets;
  std::vector<int> columns;
};

Stencil seven_point_stencil(const Grid& grid);

}  // namespace breccia::waterflood
