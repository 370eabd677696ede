#pragma once

#include <breccia/core/well.hpp>
#include <breccia/examples/waterflood/physics.hpp>
#include <breccia/examples/waterflood/wells.hpp>

namespace breccia::waterflood {

enum class WellControl {
  fixed,           ///< Injectors share out their rate by permeability; producers hold their lowest pressure.
  rate_operator,   ///< Each well's pressure is an unknown that meets its rate. The solver gets the wells apart.
  rate_assembled,  ///< The same, with the wells eliminated into the Jacobian.
};

struct WellPlan {
  WellControl control = WellControl::fixed;
  Spacing spacing = {};
};

enum class Mode {
  shared_rate,  ///< An injector without a pressure.
  rate,         ///< Within the limit on its pressure.
  limit,
};

/// Whether `evaluate_well` found the well at its limit.
inline bool at_limit(const Well& well) { return !well.d.empty() && well.d[0] > 0; }

/// Appends, for each perforation and phase, the rate at which it leaves the cell, at the well's
/// present pressure. `states` are those of the well's cells.
///
/// Under rate control that pressure is first found such that the well meets its target, within its
/// limit. So the well's own residual is zero, and the result is the rest of its linearisation.
Well evaluate_well(const Borehole& borehole, Mode mode, const State* states, std::vector<Dual>& outflows);

}  // namespace breccia::waterflood
