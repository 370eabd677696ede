#pragma once

#include <breccia/core/status.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace breccia {

/// What one solve did. All ranks get the same, times aside. Times are fenced.
struct Result {
  Status status = Status::iteration_limit;
  /// BiCGStab applies the preconditioner twice in an iteration, the others once.
  int iterations = 0;
  /// ||b - A x|| / ||b|| for the x returned, recomputed in double on the caller's matrix and wells.
  double relative_residual = 0;
  /// The mean factor by which an iteration reduced the residual; 0 if there were none.
  double convergence_rate = 0;
  /// The relative residual of the guess, and after each iteration. The first and the last are true
  /// ones; those between are the method's estimates.
  std::vector<double> history;
  /// The global block row at fault, for singular_block and non_finite.
  std::optional<std::int64_t> failed_row;
  /// The cause of a failure, in words. Empty on convergence.
  std::string message;

  double update_seconds = 0;    ///< In `update` since the last solve.
  double upload_seconds = 0;    ///< Moving b and x, and since the last solve values, wells and weights.
  double solve_seconds = 0;     ///< Iterating and checking the true residual, any retry included.
  double download_seconds = 0;  ///< Moving x back.
};

}  // namespace breccia
