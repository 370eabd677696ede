#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/examples/waterflood/tile.hpp>
#include <cstdlib>
#include <limits>
#include <tuple>

namespace breccia::waterflood {

namespace {

/// The numbers of tiles along x and y that use the most ranks, and of those cut the fewest faces.
std::pair<int, int> arrange(const Grid& grid, int ranks) {
  const auto merit = [&](std::pair<int, int> tiles) {
    const auto [across, along] = tiles;
    return std::pair(across * along, -double(across - 1) * grid.ny - double(along - 1) * grid.nx);
  };
  std::pair best{1, 1};
  for (int across = 1; across <= std::min(ranks, grid.nx); ++across) {
    const std::pair tiles{across, std::min(ranks / across, grid.ny)};
    if (merit(tiles) > merit(best)) best = tiles;
  }
  return best;
}

/// The inverse of Interval::share.
int share_with(int index, int length, int count) { return int((std::int64_t(index + 1) * count - 1) / length); }

}  // namespace

Tile::Tile(const Grid& grid, int rank, int ranks) : grid_(grid) {
  if (grid.nx < 3 || grid.ny < 3 || grid.nz < 1)
    fail("a grid of ", grid.name(), " is too small: five wells need at least 3 x 3 x 1");
  std::tie(across_, along_) = arrange(grid, ranks);
  constexpr int most_cells = std::numeric_limits<int>::max() / 7;
  if (double(Interval::share(across_ - 1, across_, grid.nx).size()) *
          Interval::share(along_ - 1, along_, grid.ny).size() * grid.nz >
      most_cells)
    fail("a grid of ", grid.name(), " is too large: 32-bit indices hold the blocks of at most ", most_cells,
         " cells on a rank");

  parts_.push_back({});
  if (rank < across_ * along_) {
    const Interval x = Interval::share(rank % across_, across_, grid.nx),
                   y = Interval::share(rank / across_, along_, grid.ny);
    parts_ = {{x, y},
              {{std::max(x.begin - 1, 0), x.begin}, y},
              {{x.end, std::min(x.end + 1, grid.nx)}, y},
              {x, {std::max(y.begin - 1, 0), y.begin}},
              {x, {y.end, std::min(y.end + 1, grid.ny)}}};
  }
  firsts_.push_back(0);
  for (const Part& part : parts_) firsts_.push_back(firsts_.back() + part.x.size() * part.y.size() * grid.nz);
}

int Tile::cell(int x, int y, int z) const {
  std::size_t part = 0;
  while (!parts_.at(part).holds(x, y)) ++part;
  return firsts_[part] + parts_[part].cell(x, y, z);
}

std::pair<int, int> Tile::owner(int x, int y, int z) const {
  const int i = share_with(x, grid_.nx, across_), j = share_with(y, grid_.ny, along_);
  return {j * across_ + i,
          Part{Interval::share(i, across_, grid_.nx), Interval::share(j, along_, grid_.ny)}.cell(x, y, z)};
}

Stencil seven_point_stencil(const Tile& tile, const std::vector<bool>& joined) {
  const Grid& grid = tile.grid();
  Stencil stencil{{0}, {}, {}};
  stencil.offsets.reserve(tile.owned() + 1);
  stencil.columns.reserve(7 * tile.owned());
  stencil.axes.reserve(7 * tile.owned());
  tile.for_each([&](int cell, int x, int y, int z) {
    if (cell >= tile.owned()) return;
    const auto add = [&](int i, int j, int k, Axis axis) {
      if (i < 0 || i >= grid.nx || j < 0 || j >= grid.ny || k < 0 || k >= grid.nz) return;
      stencil.columns.push_back(tile.cell(i, j, k));
      stencil.axes.push_back(axis);
    };
    const int reach = !joined.empty() && joined[cell] ? grid.nz : 1;
    for (int step = reach; step > 0; --step) add(x, y, z - step, step == 1 ? Axis::z : Axis::none);
    add(x, y - 1, z, Axis::y);
    add(x - 1, y, z, Axis::x);
    add(x, y, z, Axis::none);
    add(x + 1, y, z, Axis::x);
    add(x, y + 1, z, Axis::y);
    for (int step = 1; step <= reach; ++step) add(x, y, z + step, step == 1 ? Axis::z : Axis::none);
    if (stencil.columns.size() > std::size_t(std::numeric_limits<int>::max()))
      fail("the wells make 2^31 blocks or more");
    stencil.offsets.push_back(int(stencil.columns.size()));
  });
  return stencil;
}

}  // namespace breccia::waterflood
