#pragma once

#include <breccia/examples/waterflood/rock.hpp>
#include <vector>

namespace breccia::waterflood {

/// The columns of one five-spot.
struct Spacing {
  int nx = spe10_grid.nx;
  int ny = spe10_grid.ny;
};

/// A vertical well that is open in every layer.
struct Borehole {
  bool injector;
  double rate;                  ///< Its target, in m^3/s at the reference pressure.
  std::vector<int> cells;       ///< From the top down.
  std::vector<double> indices;  ///< Peaceman's, in m^3.
};

/// Those that lie in the rock's tile. The field is divided into five-spots of about that spacing, each
/// with a producer in every corner and an injector in the middle. An injector delivers SPE10's rate for
/// its layers and spacing, and each producer aims at a quarter of it. So a larger grid repeats the same flood.
std::vector<Borehole> five_spot_wells(const Rock& rock, const Spacing& spacing = {});

}  // namespace breccia::waterflood
