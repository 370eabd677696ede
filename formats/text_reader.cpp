#include <zlib.h>

#include <algorithm>
#include <breccia/formats/text_reader.hpp>
#include <cerrno>
#include <cstring>

namespace breccia {

namespace {

constexpr std::size_t buffer_bytes = std::size_t(1) << 18;
constexpr std::uintmax_t best_gzip_ratio = 1032;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// std::from_chars takes no plus sign.
std::string_view without_plus(std::string_view word) {
  return word.size() > 1 && word[0] == '+' && word[1] != '-' ? word.substr(1) : word;
}

template <class Number>
std::errc parse_whole(std::string_view word, Number& value) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return end == word.data() + word.size() ? error : std::errc::invalid_argument;
}

}  // namespace

TextReader::TextReader(const std::filesystem::path& path)
    : name_(path.string()),
      file_(nullptr, gzclose),
      buffer_(buffer_bytes + 1, '\n'),
      cursor_(buffer_.data()),
      lines_end_(cursor_ + 1),
      data_end_(lines_end_) {
  file_.reset(gzopen(name_.c_str(), "rb"));
  if (!file_) breccia::fail("cannot read ", name_, ": ", std::strerror(errno));
  if (std::filesystem::is_regular_file(path)) file_bytes_ = std::filesystem::file_size(path);
}

std::optional<std::uintmax_t> TextReader::most_text_bytes() const {
  if (!file_bytes_) return std::nullopt;
  return *file_bytes_ * (gzdirect(file_.get()) != 0 ? 1 : best_gzip_ratio);
}

bool TextReader::next_line() {
  while (!at_line_end()) ++cursor_;
  do {
    const bool carriage_return = *cursor_++ == '\r';
    if (carriage_return && cursor_ != lines_end_ && *cursor_ == '\n') ++cursor_;
    if (cursor_ == lines_end_ && !refill()) return false;
    if (++line_ == 1 && std::string_view(cursor_, lines_end_ - cursor_).substr(0, 3) == byte_order_mark) cursor_ += 3;
    skip_blanks();
  } while (at_line_end());
  return true;
}

bool TextReader::refill() {
  char* const start = buffer_.data();
  const std::size_t carried = data_end_ - lines_end_;
  std::memmove(start, lines_end_, carried);
  const int count = gzread(file_.get(), start + carried, unsigned(buffer_bytes - carried));
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) breccia::fail("cannot read ", name_, ": ", std::strerror(errno));
  if (code != Z_OK) breccia::fail(name_, ": the gzip data is ", code == Z_BUF_ERROR ? "cut short" : "corrupt");

  const std::size_t size = carried + count;
  cursor_ = start;
  if (size < buffer_bytes) {  // the end of the file, whose last line may lack its ending
    const bool ended = size > 0 && is_line_end(start[size - 1]);
    start[size] = '\n';
    lines_end_ = data_end_ = start + size + (ended ? 0 : 1);
    return size > 0;
  }
  // A CR in the last byte waits for the LF that may follow it.
  const std::size_t last = std::string_view(start, size - 1).find_last_of("\r\n");
  if (last == std::string_view::npos) {
    ++line_;
    fail("the line is longer than ", buffer_bytes - 1, " bytes; is this a text file?");
  }
  lines_end_ = start + last + (start[last] == '\r' && start[last + 1] == '\n' ? 2 : 1);
  data_end_ = start + size;
  return true;
}

std::string_view TextReader::word() {
  const char* const begin = cursor_;
  while (!is_blank(*cursor_) && !at_line_end()) ++cursor_;
  const std::string_view found(begin, cursor_ - begin);
  skip_blanks();
  return found;
}

std::int64_t TextReader::unusual_integer(const char* what, std::int64_t least, std::int64_t most) {
  const std::string_view found = word();
  if (found.empty()) fail("the line ends before the ", what);
  std::int64_t value = 0;
  if (parse_whole(without_plus(found), value) != std::errc() || value < least || value > most)
    fail("the ", what, " is ", quote(found), ", but must be a whole number from ", least, " to ", most);
  return value;
}

double TextReader::unusual_real() {
  const std::string_view found = word();
  if (found.empty()) fail("the line ends before the value");
  std::string digits(without_plus(found));
  std::replace_if(
      digits.begin(), digits.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  double value = 0;
  const std::errc error = parse_whole(digits, value);
  if (error == std::errc::result_out_of_range) {  // a wider type tells underflow, which is zero, from overflow
    long double wide = 0;
    if (parse_whole(digits, wide) == std::errc() && std::abs(wide) < 1) return 0;
    fail("the value ", quote(found), " is outside the range of a double");
  }
  if (error != std::errc()) fail("the value ", quote(found), " is not a number");
  if (!std::isfinite(value)) fail("the value ", quote(found), " is not finite");
  return value;
}

std::string TextReader::quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string shown(word.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text('\'', shown, word.size() > longest ? "...'" : "'");
}

}  // namespace breccia
