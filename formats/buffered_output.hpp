#pragma once

#include <breccia/formats/file_progress.hpp>
#include <breccia/formats/output_file.hpp>
#include <cstdint>
#include <vector>

namespace breccia {

/// Gathers a known number of short items for an OutputFile, and reports the progress.
class BufferedOutput {
 public:
  static constexpr int longest_item = 64;

  BufferedOutput(OutputFile& file, std::int64_t items) : file_(file), items_(items) {}

  /// `format(first)` writes an item there, and returns its end.
  template <class Format>
  void add(const Format& format) {
    used_ = format(buffer_.data() + used_) - buffer_.data();
    ++added_;
    if (used_ + longest_item <= buffer_.size() && added_ < items_) return;
    file_.write({buffer_.data(), used_});
    used_ = 0;
    FileProgress::report(double(added_) / double(items_));
  }

 private:
  OutputFile& file_;
  std::int64_t items_;
  std::int64_t added_ = 0;
  std::vector<char> buffer_ = std::vector<char>(std::size_t(1) << 16);
  std::size_t used_ = 0;
};

}  // namespace breccia
