// The cause of a failed solve, and what to try. Calls are collective.
#pragma once

#include <breccia/core/system.hpp>
#include <breccia/solvers/options.hpp>
#include <breccia/solvers/result.hpp>

namespace breccia {

/// If the system or b holds a NaN or an infinity, makes that the result and returns true.
template <class Scalar>
bool blame_data(const System<Scalar>& system, const Scalar* b, Result& result);

/// Words the message of any other failure.
void blame_method(const Options& chosen, bool callers_preconditioner, Result& result);

}  // namespace breccia
