// breccia's own file for one system, with all that is needed to solve it again.
#pragma once

#include <breccia/core/well.hpp>
#include <breccia/formats/host_matrix.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace breccia {

/// Its matrices have the caller's patterns, so columns need not ascend or include the diagonal.
struct SavedSystem {
  HostMatrix matrix;
  std::vector<double> rhs;
  std::vector<double> guess = {};  ///< Empty for zero.
  std::vector<Well> wells = {};
  std::vector<double> weights = {};
  std::optional<HostMatrix> factorised = {};
  std::map<std::string, std::string> options = {};
  bool transposed = false;  ///< Whether the transpose of all this was solved.
  bool in_float = false;
};

/// Whether the path is a regular file that starts as a saved system does, of any version.
bool is_saved_system(const std::filesystem::path& path);
/// Throws, naming the cause, unless the file is whole and its parts fit together.
SavedSystem read_saved_system(const std::filesystem::path& path);
void write_saved_system(const std::filesystem::path& path, const SavedSystem& system);

}  // namespace breccia
