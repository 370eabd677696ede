#pragma once

#include <filesystem>
#include <string_view>

struct gzFile_s;

namespace breccia {

/// A file that is written whole or not at all: the bytes go to a neighbour, which `commit` renames.
/// A file that it replaces passes on its permissions. A device, a pipe or /dev/stdout is written directly.
/// A name that ends in .gz is compressed. Failures throw Error.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Discards what was not committed.
  ~OutputFile();

  /// Whether it is written directly. Ask before `commit`.
  bool is_stream() const { return partial_.empty(); }
  void write(std::string_view bytes);
  void commit();

  /// Throws if `path` cannot be opened for writing. Changes nothing.
  static void check_writable(const std::filesystem::path& path);

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;   // path_, with its links resolved
  std::filesystem::path partial_;  // empty when writing directly
  gzFile_s* file_ = nullptr;
};

}  // namespace breccia
