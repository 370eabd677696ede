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

/// Makes the folder, and calls `save` with the first of failure_0000.breccia, ... that is not in it. Returns that path.
std::string save_in_folder(const std::string& folder, const Communicator& communicator,
                           const std::function<void(const std::string&)>& save);

}  // namespace breccia
