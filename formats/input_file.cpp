#include <zlib.h>

#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/formats/file_progress.hpp>
#include <breccia/formats/input_file.hpp>
#include <cerrno>
#include <cstring>

namespace breccia {

namespace {

constexpr std::size_t head_bytes = 512;
constexpr std::uintmax_t best_gzip_ratio = 1032;

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()), file_(nullptr, gzclose), head_(head_bytes, '\0') {
  file_.reset(gzopen(name_.c_str(), "rb"));
  if (!file_) fail("cannot read ", name_, ": ", std::strerror(errno));
  gzbuffer(file_.get(), 1 << 15);
  if (std::filesystem::is_regular_file(path)) file_bytes_ = std::filesystem::file_size(path);
  head_.resize(inflate(head_.data(), head_bytes));
}

std::size_t InputFile::read(char* bytes, std::size_t count) {
  const std::size_t from_head = head_.copy(bytes, count, head_read_);
  head_read_ += from_head;
  return from_head + inflate(bytes + from_head, count - from_head);
}

std::size_t InputFile::inflate(char* bytes, std::size_t count) {
  const std::size_t got = gzfread(bytes, 1, count, file_.get());
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) fail("cannot read ", name_, ": ", std::strerror(errno));
  if (code != Z_OK) fail(name_, ": the gzip data is ", code == Z_BUF_ERROR ? "cut short" : "corrupt");
  if (file_bytes_ > 0) FileProgress::report(double(gzoffset(file_.get())) / double(*file_bytes_));
  return got;
}

bool InputFile::can_hold(std::int64_t count, int bytes) const {
  const std::uintmax_t ratio = gzdirect(file_.get()) != 0 ? 1 : best_gzip_ratio;
  return !file_bytes_ || std::uintmax_t(count) <= *file_bytes_ * ratio / bytes;
}

std::size_t InputFile::room_for(std::int64_t count) const {
  return std::min<std::uintmax_t>(count, file_bytes_.value_or(0));
}

}  // namespace breccia
