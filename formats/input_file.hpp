#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace breccia {

/// The bytes of a file or a pipe, plain or gzipped, read once from the start. Failures throw Error.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  /// The first few hundred bytes, by which formats are told apart. `read` still gives them.
  std::string_view head() const { return head_; }
  /// Returns how many bytes it read, which is less than `count` only at the end.
  std::size_t read(char* bytes, std::size_t count);

  /// The size on disk; none for a pipe.
  std::optional<std::uintmax_t> file_bytes() const { return file_bytes_; }
  /// Whether the file can be long enough for `count` items of `bytes` each.
  bool can_hold(std::int64_t count, int bytes) const;
  /// For how many of a promised `count` of items to make room: the header of a gzipped file or a
  /// pipe is trusted no further than the bytes on disk.
  std::size_t room_for(std::int64_t count) const;

 private:
  std::size_t inflate(char* bytes, std::size_t count);

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::optional<std::uintmax_t> file_bytes_;
  std::string head_;
  std::size_t head_read_ = 0;
};

}  // namespace breccia
