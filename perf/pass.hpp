#pragma once

#include <breccia/perf/contender.hpp>
#include <breccia/perf/sequence.hpp>
#include <breccia/perf/traffic.hpp>
#include <string>

namespace breccia::perf {

/// What one fresh solver did on a sequence. Means are over all systems but the first.
struct Pass {
  int systems = 0;
  double matrix_bytes = 0;   ///< Values and pattern.
  double first_seconds = 0;  ///< Construction, update and solve for the first system.
  double mean_upload_seconds = 0;
  double mean_update_seconds = 0;
  double mean_solve_seconds = 0;
  double mean_iterations = 0;
  Traffic mean_traffic;
  int rebuilds = 0;
  double worst_residual = 0;  ///< True and relative, computed without the library.
  std::string failure;        ///< Empty if every system met the tolerance.

  double mean_seconds() const { return mean_update_seconds + mean_solve_seconds; }
};

inline double stored_bytes(const BlockMatrix<double>& matrix) {
  const Pattern& pattern = matrix.pattern();
  return sizeof(double) * matrix.values().size() + sizeof(int) * (pattern.offsets.size() + pattern.columns.size());
}

/// What is timed runs in the Kokkos Tools regions "first", "update" and "solve".
Pass run_pass(const Sequence& sequence, const Entrant& entrant, const Options& options);

}  // namespace breccia::perf
