#pragma once

#include <breccia/examples/waterflood/tile.hpp>
#include <string>
#include <vector>

namespace breccia::waterflood {

/// A value for each cell of the tile, ghosts included. Permeabilities are in millidarcy, and ky = kx.
struct Rock {
  Tile tile;
  std::vector<float> kx;
  std::vector<float> kz;
  std::vector<float> porosity;
};

/// Reads a tile of the corner of the SPE10 field that its grid covers, from the top layer down. The file holds
/// kx, kz and porosity as three little-endian float32 arrays on `spe10_grid`. Throws, naming the
/// cell, unless permeabilities are positive and finite, and porosities are from 0 to 1.
Rock read_rock(const std::string& path, const Tile& tile = spe10_grid);

struct Geology {
  int seed = 1;
  double anisotropy = 0.1;  ///< kz / kx
};

/// Sand channels that wind along y through shale some thousand times tighter. A cell's values
/// depend on its coordinates and not on the grid, so a larger grid extends the same field.
Rock generate_rock(const Tile& tile, const Geology& geology = {});

}  // namespace breccia::waterflood
