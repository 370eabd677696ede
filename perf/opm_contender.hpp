#pragma once

#include <breccia/perf/contender.hpp>
#include <vector>

namespace breccia::perf {

/// OPM's CPR on one host thread, in each variant that is the fastest on some field. Unless the
/// options say otherwise, the pressure is unknown 1, as in Flow.
std::vector<Entrant> opm_entrants();

}  // namespace breccia::perf
