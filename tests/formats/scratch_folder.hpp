#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <breccia/core/error.hpp>
#include <breccia/formats/host_matrix.hpp>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace breccia::test {

/// A fixture with an empty folder for the files that a test writes.
class ScratchFolder : public testing::Test {
 protected:
  ScratchFolder() { std::filesystem::create_directory(folder); }
  ~ScratchFolder() override { std::filesystem::remove_all(folder); }

  std::filesystem::path write(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  const std::filesystem::path folder = testing::TempDir() + text("breccia-files-", getpid());
};

inline std::string contents(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Matches a callable that throws an Error with `words` in its message.
inline auto fails_with(const std::string& words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

/// All the scalars, row by row.
inline std::vector<double> dense(const HostMatrix& matrix) {
  const int n = matrix.block_size;
  std::vector<double> scalars(matrix.size() * matrix.size());
  for (int row = 0; row < matrix.block_rows(); ++row)
    for (int k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k)
      for (int i = 0; i < n * n; ++i)
        scalars[(row * n + i / n) * matrix.size() + matrix.columns[k] * n + i % n] = matrix.values[k * n * n + i];
  return scalars;
}

}  // namespace breccia::test
