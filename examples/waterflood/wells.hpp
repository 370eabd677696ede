#pragma once

#include <breccia/examples/waterflood/rock.hpp>
#include <vector>

namespace breccia::waterflood {

/// A value for each cell, which is zero where there is no well.
struct Wells {
  std::vector<double> injection;     ///< Water, in m^3/s at the reference pressure.
  std::vector<double> productivity;  ///< Peaceman's well index of a producer, in m^3.
};

/// Divides the field into five-spots of about SPE10's 60 x 220 columns. Each has a producer in every
/// corner and an injector in the middle, all open in every layer. An injector delivers SPE10's rate
/// per layer, shared out by permeability. So a larger grid repeats the same flood.
Wells five_spot_wells(const Rock& rock);

}  // namespace breccia::waterflood
