// Linear systems on disk, which are listed at once and read one at a time.
#pragma once

#include <breccia/formats/host_matrix.hpp>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace breccia {

struct HostSystem {
  HostMatrix matrix;
  std::vector<double> rhs;
  bool rhs_is_row_sums = false;  ///< The files held no right-hand side, so it is A * ones.
};

struct StoredSystem {
  std::string name;
  std::vector<std::filesystem::path> files;  ///< All that `read` opens.
  std::function<HostSystem()> read;
};

/// A system in any files that `read_matrix_file` takes. Without `rhs`, b is the one appended to the
/// matrix, or else A * ones. Here and below, a block size overrides that of the files.
StoredSystem system_in_files(const std::filesystem::path& matrix, const std::optional<std::filesystem::path>& rhs,
                             std::optional<int> block_size = std::nullopt);

/// The systems that a simulator left in `folder`, in time order. Throws if there are none.
std::vector<StoredSystem> systems_in_folder(const std::filesystem::path& folder,
                                            std::optional<int> block_size = std::nullopt);

}  // namespace breccia
