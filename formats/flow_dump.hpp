// The names and the order of the Matrix Market files that OPM Flow dumps.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace breccia {

struct FlowSystem {
  std::string name;  ///< Like prob_9_time_000023587200__nit_0.
  std::filesystem::path matrix;
  std::filesystem::path rhs;
};

/// The systems in `folder`, by time and then by Newton iteration; other files are ignored. Throws
/// if a system lacks its matrix or its right-hand side, or has two, or if the dump is parallel.
std::vector<FlowSystem> list_flow_dump(const std::filesystem::path& folder);

/// Throws if `file` is one rank's part of a parallel dump, which would read as a valid but wrong system.
void refuse_parallel_flow_dump(const std::filesystem::path& file);

}  // namespace breccia
