#pragma once

#include <breccia/examples/brusselator/reactors.hpp>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace breccia::brusselator {

struct Sample {
  int time, batch;
  State state;
};

/// What an integration gave.
struct Outcome {
  std::string failure;             ///< Empty if it reached the end.
  std::vector<State> final_state;  ///< Of each reactor. Empty after a failure.
  std::vector<Sample> samples;     ///< The first, middle and last reactors at each whole time.
  std::vector<std::pair<std::string, std::int64_t>> statistics;
  double seconds = 0;  ///< Within CVODE's time stepping.
};

}  // namespace breccia::brusselator
