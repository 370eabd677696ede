#pragma once

#include <breccia/cli/command_line.hpp>
#include <optional>
#include <string>

namespace breccia::cli {

/// A path that was not given is empty.
struct SolveArguments {
  std::string input;  ///< A matrix file, or a folder with a dump.
  std::string rhs;
  std::string output;
  std::optional<int> block_size;
  Settings settings;
};

/// Runs `breccia solve`, and returns whether every system converged.
bool solve(const SolveArguments& arguments);

}  // namespace breccia::cli
