// The names and the order of the Matrix Market files that OPM Flow dumps.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace breccia {

struct FlowSystem {
  std::string name;              ///< Like prob_9_time_000023587200__nit_0.
  std::filesystem::path matrix;  ///< Of a parallel dump, one rank's file.
  std::filesystem::path rhs;
};

/// The systems in `folder`, by time and then by Newton iteration; other files are ignored. Throws
/// if a system lacks its matrix or its right-hand side, or has two.
std::vector<FlowSystem> list_flow_dump(const std::filesystem::path& folder);

}  // namespace breccia
