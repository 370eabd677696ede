// Writing a problem out for `breccia solve`. Calls are collective; rank 0 writes the whole.
#pragma once

#include <breccia/solvers/options.hpp>
#include <breccia/solvers/problem.hpp>
#include <string>

namespace breccia {

/// b and the guess are in the solver's memory.
template <class Scalar>
void save_problem(const std::string& path, const Problem<Scalar>& given, bool transposed, const Options& options,
                  const Scalar* b, const Scalar* guess);

/// Makes the folder, and in it the first of failure_0000.breccia, ... that does not exist. Returns that path.
std::string next_failure_path(const std::string& folder, const Communicator& communicator);

}  // namespace breccia
