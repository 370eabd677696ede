#include <breccia/core/error.hpp>
#include <breccia/examples/waterflood/grid.hpp>
#include <limits>

namespace breccia::waterflood {

std::string Grid::name() const { return text(nx, " x ", ny, " x ", nz); }

void Grid::validate() const {
  if (nx < 3 || ny < 3 || nz < 1) fail("a grid of ", name(), " is too small: five wells need at least 3 x 3 x 1");
  constexpr int most_cells = std::numeric_limits<int>::max() / 7;
  if (double(nx) * ny * nz > most_cells)
    fail("a grid of ", name(), " is too large: 32-bit indices hold the blocks of at most ", most_cells, " cells");
}

Stencil seven_point_stencil(const Grid& grid) {
  Stencil stencil{{0}, {}};
  std::vector<int>& columns = stencil.columns;
  stencil.offsets.reserve(grid.cells() + 1);
  columns.reserve(7 * grid.cells());
  for (int z = 0; z < grid.nz; ++z)
    for (int y = 0; y < grid.ny; ++y)
      for (int x = 0; x < grid.nx; ++x) {
        if (z > 0) columns.push_back(grid.cell(x, y, z - 1));
        if (y > 0) columns.push_back(grid.cell(x, y - 1, z));
        if (x > 0) columns.push_back(grid.cell(x - 1, y, z));
        columns.push_back(grid.cell(x, y, z));
        if (x + 1 < grid.nx) columns.push_back(grid.cell(x + 1, y, z));
        if (y + 1 < grid.ny) columns.push_back(grid.cell(x, y + 1, z));
        if (z + 1 < grid.nz) columns.push_back(grid.cell(x, y, z + 1));
        stencil.offsets.push_back(int(columns.size()));
      }
  return stencil;
}

}  // namespace breccia::waterflood
