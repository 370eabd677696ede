#pragma once

#include <functional>
#include <string>
#include <vector>

namespace breccia::perf {

struct KernelTime {
  std::string phase;  ///< The outermost Kokkos Tools region.
  std::string label;  ///< Of a kernel or an inner region; "(other)" is the rest of the phase.
  int calls = 0;
  double seconds = 0;  ///< Without the kernels and regions inside it.
};

/// Runs `work` with a fence around each kernel, and returns the time of those inside regions, by
/// phase and slowest first. Under a tool nothing is replayed as a graph, so short kernels look slow.
std::vector<KernelTime> profile(const std::function<void()>& work);

}  // namespace breccia::perf
