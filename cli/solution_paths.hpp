#pragma once

#include <breccia/cli/solve.hpp>
#include <breccia/formats/stored_system.hpp>
#include <filesystem>
#include <vector>

namespace breccia::cli {

/// The file for each system's solution; none without -o. Makes the output folder of a dump.
/// Throws if one of the files is an input, or cannot be written.
std::vector<std::filesystem::path> prepare_solution_paths(const SolveArguments& arguments,
                                                          const std::vector<StoredSystem>& systems);

}  // namespace breccia::cli
