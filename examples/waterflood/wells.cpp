#include <algorithm>
#include <breccia/examples/waterflood/units.hpp>
#include <breccia/examples/waterflood/wells.hpp>
#include <cmath>
#include <cstdint>

namespace breccia::waterflood {

namespace {

constexpr double injection_per_layer = 5000 * barrel / day / spe10_grid.nz;
constexpr double wellbore_radius = foot;

// The columns [begin, end) of one five-spot, along x or y.
struct Interval {
  int begin;
  int end;
  int middle() const { return begin + std::max((end - begin) / 2 - 1, 1); }
};

std::vector<Interval> divide(int columns, int usual_length) {
  const std::int64_t count = std::max((columns + usual_length / 2) / usual_length, 1);
  std::vector<Interval> intervals(count);
  for (std::int64_t i = 0; i < count; ++i) intervals[i] = {int(columns * i / count), int(columns * (i + 1) / count)};
  return intervals;
}

void drill_injector(const Rock& rock, int x, int y, Wells& wells) {
  const Grid& grid = rock.grid;
  double column_kx = 0;
  for (int z = 0; z < grid.nz; ++z) column_kx += rock.kx[grid.cell(x, y, z)];
  for (int z = 0; z < grid.nz; ++z)
    wells.injection[grid.cell(x, y, z)] = injection_per_layer * grid.nz * rock.kx[grid.cell(x, y, z)] / column_kx;
}

void drill_producer(const Rock& rock, int x, int y, Wells& wells) {
  const double equivalent_radius = 0.14 * std::hypot(cell_dx, cell_dy);
  const double index_per_kx = 2 * M_PI * millidarcy * cell_dz / std::log(equivalent_radius / wellbore_radius);
  for (int z = 0; z < rock.grid.nz; ++z)
    wells.productivity[rock.grid.cell(x, y, z)] = index_per_kx * rock.kx[rock.grid.cell(x, y, z)];
}

}  // namespace

Wells five_spot_wells(const Rock& rock) {
  Wells wells{std::vector<double>(rock.grid.cells()), std::vector<double>(rock.grid.cells())};
  for (const Interval& along_y : divide(rock.grid.ny, spe10_grid.ny))
    for (const Interval& along_x : divide(rock.grid.nx, spe10_grid.nx)) {
      drill_injector(rock, along_x.middle(), along_y.middle(), wells);
      for (const int y : {along_y.begin, along_y.end - 1})
        for (const int x : {along_x.begin, along_x.end - 1}) drill_producer(rock, x, y, wells);
    }
  return wells;
}

}  // namespace breccia::waterflood
