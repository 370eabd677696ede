#include <algorithm>
#include <breccia/formats/text_reader.hpp>
#include <cstring>
#include <utility>

namespace breccia {

namespace {

constexpr std::size_t buffer_bytes = std::size_t(1) << 21;
constexpr std::ptrdiff_t least_share_bytes = 1 << 16;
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

// Fortran writes D for E, and leaves the letter out before an exponent of three digits.
std::string as_c_writes_it(std::string_view word) {
  std::string number(without_plus(word));
  std::replace_if(
      number.begin(), number.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  const std::size_t sign = number.find_last_of("+-");
  if (sign != std::string::npos && sign + 4 == number.size() && number.find('.') < sign &&
      TextReader::is_digit(number[sign - 1]))
    number.insert(sign, "e");
  return number;
}

}  // namespace

TextReader::TextReader(InputFile& file)
    : file_(&file),
      buffer_(new char[buffer_bytes + 1]),  // of which a small file touches little
      cursor_(buffer_.get()),
      lines_end_(cursor_ + 1),
      data_end_(lines_end_) {
  buffer_[0] = '\n';
}

TextReader::TextReader(const TextReader& whole, const char* begin, const char* end)
    : file_(whole.file_), cursor_(begin), lines_end_(end), data_end_(end), line_(whole.line_) {}

std::vector<TextReader> TextReader::share_out(int count) {
  std::vector<TextReader> shares;
  if (std::exchange(shared_out_, true)) return shares;
  const std::ptrdiff_t bytes = std::max(least_share_bytes, (lines_end_ - cursor_) / count + 1);
  if (lines_end_ - cursor_ <= bytes) return shares;
  const char* const last = lines_end_ - 1;
  for (const char *begin = cursor_, *end = nullptr; begin != last; begin = end) {
    end = std::find(begin + std::min(bytes, last - begin), last, '\n');
    shares.push_back(TextReader(*this, begin, end + 1));
  }
  return shares;
}

void TextReader::skip(const std::vector<TextReader>& shares) {
  const std::int64_t first = line_;
  for (const TextReader& share : shares) line_ += share.line_ - first;
  cursor_ = lines_end_ - 1;
}

bool TextReader::next_unusual_line() {
  while (!at_line_end()) ++cursor_;
  do {
    const bool carriage_return = *cursor_++ == '\r';
    if (carriage_return && cursor_ != lines_end_ && *cursor_ == '\n') ++cursor_;
    if (cursor_ == lines_end_ && !refill()) return false;
    if (++line_ == 1 && std::string_view(cursor_, lines_end_ - cursor_).substr(0, 3) == byte_order_mark) cursor_ += 3;
    skip_blanks(cursor_);
  } while (at_line_end());
  return true;
}

bool TextReader::refill() {
  if (!buffer_) return false;
  shared_out_ = false;
  char* const start = buffer_.get();
  const std::size_t carried = data_end_ - lines_end_;
  std::memmove(start, lines_end_, carried);
  const std::size_t size = carried + file_->read(start + carried, buffer_bytes - carried);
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
  skip_blanks(cursor_);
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
  const std::string digits = as_c_writes_it(found);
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

// Text pasted from a web page or a document can look right and not be.
const char* TextReader::invisible_cause() const {
  const char* begin = cursor_;
  while (begin != buffer_.get() && !is_line_end(begin[-1])) --begin;
  const std::string_view line(begin, std::find_if(cursor_, lines_end_, is_line_end) - begin);
  return line.find("\xC2\xA0") != std::string_view::npos ? " (the line has a no-break space; use plain ones)" : "";
}

std::string TextReader::quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string shown(word.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text('\'', shown, word.size() > longest ? "...'" : "'");
}

}  // namespace breccia
