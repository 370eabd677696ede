#pragma once

#include <breccia/core/communicator.hpp>

namespace breccia::perf {

/// What this rank has sent.
struct Traffic {
  double exchanges = 0;  ///< In which it took part.
  double messages = 0;
  double bytes = 0;
  double collectives = 0;  ///< Reductions, and swaps of counts.
};

/// The program's ranks, with their traffic counted.
const std::shared_ptr<const Communicator>& world();
/// The counts since the last call.
Traffic take_traffic();
/// Collective. Returns once all ranks have come.
inline void meet() { world()->sum(0); }

}  // namespace breccia::perf
