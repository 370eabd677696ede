#pragma once

#include <breccia/cli/command_line.hpp>
#include <breccia/formats/matrix_file.hpp>

namespace breccia::cli {

struct InputContents : MatrixFile {
  std::string others;  ///< What a saved system holds besides, in words. May be empty.
};

/// The matrix that `info` and `convert` take: a file, a saved system, or one system of a dump.
struct MatrixInput {
  std::string path;
  std::optional<int> system;
  std::optional<int> block_size;

  /// Adds the positional argument `name`, --system and --block-size.
  void add_to(CommandLine& command, const std::string& name);

  /// All that `read` opens.
  std::vector<std::filesystem::path> files() const;
  /// The blocks that it returns divide the matrix.
  InputContents read() const;
};

}  // namespace breccia::cli
