#pragma once

#include <breccia/perf/contender.hpp>
#include <breccia/perf/sequence.hpp>

namespace breccia::perf {

struct Footprint {
  double matrix_bytes = 0;  ///< Double-precision values, columns and row offsets.
  double peak_bytes = 0;    ///< The most that the matrix and the solver's Views held at once.
};

/// Plays the sequence once, and counts what the entrant allocates in the solver's memory space.
Footprint measure_memory(const Sequence& sequence, const Entrant& entrant, const Options& options);

}  // namespace breccia::perf
