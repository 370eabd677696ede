#pragma once

#include <breccia/solvers/options.hpp>
#include <string>

namespace breccia::cli {

/// Sets the options that a JSON object names, as in {"precond": "ilu0", "max_iterations": 200}.
/// Throws an Error that names the file.
/// Returns the keys that it set.
std::vector<std::string> read_config_file(const std::string& path, Options& options);

}  // namespace breccia::cli
