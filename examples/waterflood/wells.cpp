#include <algorithm>
#include <breccia/examples/waterflood/units.hpp>
#include <breccia/examples/waterflood/wells.hpp>
#include <cmath>

namespace breccia::waterflood {

namespace {

constexpr double injection_per_layer = 5000 * barrel / day / spe10_grid.nz;
constexpr double wellbore_radius = foot;

/// The columns of each five-spot, along x or y.
std::vector<Interval> divide(int columns, int usual_length) {
  std::vector<Interval> intervals(std::max((columns + usual_length / 2) / usual_length, 1));
  for (int i = 0; i < int(intervals.size()); ++i) intervals[i] = Interval::share(i, int(intervals.size()), columns);
  return intervals;
}

int middle(const Interval& columns) { return columns.begin + std::max(columns.size() / 2 - 1, 1); }

}  // namespace

std::vector<Borehole> five_spot_wells(const Rock& rock, const Spacing& spacing) {
  const Grid& grid = rock.tile.grid();
  const double equivalent_radius = 0.14 * std::hypot(cell_dx, cell_dy);
  const double index_per_kx = 2 * M_PI * millidarcy * cell_dz / std::log(equivalent_radius / wellbore_radius);
  const double rate =
      injection_per_layer * grid.nz * (double(spacing.nx) * spacing.ny / (spe10_grid.nx * spe10_grid.ny));
  std::vector<Borehole> wells;
  const auto drill = [&](int x, int y, bool injector) {
    if (!rock.tile.owns(x, y)) return;
    Borehole well{injector, rate / (injector ? 1 : 4), {}, {}};
    for (int z = 0; z < grid.nz; ++z) {
      well.cells.push_back(rock.tile.cell(x, y, z));
      well.indices.push_back(index_per_kx * rock.kx[well.cells.back()]);
    }
    wells.push_back(well);
  };
  for (const Interval& along_y : divide(grid.ny, spacing.ny))
    for (const Interval& along_x : divide(grid.nx, spacing.nx)) {
      drill(middle(along_x), middle(along_y), true);
      for (const int y : {along_y.begin, along_y.end - 1})
        for (const int x : {along_x.begin, along_x.end - 1}) drill(x, y, false);
    }
  return wells;
}

}  // namespace breccia::waterflood
