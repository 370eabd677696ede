#pragma once

#include <breccia/perf/contender.hpp>
#include <breccia/perf/output.hpp>
#include <breccia/perf/sequence.hpp>

namespace breccia::perf {

struct Trial {
  std::vector<Entrant> entrants;
  int passes = 5;
  double bandwidth = 0;  ///< Of streaming, in bytes per second.
  bool memory = false;   ///< Adds a pass that counts each observable entrant's memory.
  bool profile = false;  ///< Adds a pass that times each observable entrant's kernels.
};

/// Reports milliseconds per Newton system: update and solve, over all systems but the first, in
/// each entrant's median pass. Entrants take turns, so that a busy spell of the machine slows them
/// all. Returns whether every system met the tolerance; an entrant that misses it gets no figures.
bool time_systems(const Sequence& sequence, const Trial& trial, const Options& options, Output& output);

}  // namespace breccia::perf
