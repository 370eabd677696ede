#pragma once

#include <breccia/perf/contender.hpp>

namespace breccia::perf {

/// breccia through the one-call form of its C API, on host arrays. All of that call, with
/// its transfers, counts as the solve.
Entrant c_entrant(bool pinned);

}  // namespace breccia::perf
