#pragma once

#include <breccia/core/error.hpp>
#include <breccia/formats/input_file.hpp>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace breccia {

/// Streams a text file as lines of words. Lines end in LF, CRLF or CR. A word
/// is read whole or refused, with the file and the line.
class TextReader {
 public:
  explicit TextReader(InputFile& file);

  /// Moves to the first word of the next line that has one. Returns false at the end of the file.
  bool next_line() {
    if (*cursor_ != '\n' || cursor_ + 1 == lines_end_ || !is_digit(cursor_[1])) return next_unusual_line();
    ++cursor_;
    ++line_;
    return true;
  }
  /// The first character of the next word, or that of the line's end.
  char peek() const { return *cursor_; }
  bool at_line_end() const { return is_line_end(*cursor_); }

  /// The next word, empty at the line's end. It is valid until `next_line`.
  std::string_view word();
  /// The next word, which must be a whole number within the bounds. `what` names it in errors.
  std::int64_t integer(const char* what, std::int64_t least, std::int64_t most) {
    const char* end = cursor_;
    std::uint64_t value = 0;
    for (; is_digit(*end); ++end) value = 10 * value + (*end - '0');
    const bool plain =
        end != cursor_ && end - cursor_ <= 18 && std::int64_t(value) >= least && std::int64_t(value) <= most;
    return plain && end_word(end) ? std::int64_t(value) : unusual_integer(what, least, most);
  }
  /// The next word, which must be a finite number as C or Fortran writes it.
  double real() {
    double value = 0;
    const auto [end, error] = std::from_chars(cursor_, lines_end_, value);
    return error == std::errc() && std::isfinite(value) && end_word(end) ? value : unusual_real();
  }

  /// Up to `count` readers, for threads, that share out the lines in memory after the current one, which
  /// must be at its end. None if there are few, or if they were shared out before.
  std::vector<TextReader> share_out(int count);
  /// Moves past those lines, once their readers have come to the end.
  void skip(const std::vector<TextReader>& shares);

  const InputFile& file() const { return *file_; }

  /// Throws an Error that names the file and the current line.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    breccia::fail(file_->name(), line_ > 0 ? text(':', line_) : "", ": ", parts..., invisible_cause());
  }
  /// `word` as an error shows it: short, printable and in quotes.
  static std::string quote(std::string_view word);

  static bool is_digit(char c) { return c >= '0' && c <= '9'; }

 private:
  /// A share: the lines after the ending at `begin`, up to `end`.
  TextReader(const TextReader& whole, const char* begin, const char* end);

  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  void skip_blanks(const char* from) {
    while (is_blank(*from)) ++from;
    cursor_ = from;
  }
  // Moves on to the next word, if the current one ends at `end`.
  bool end_word(const char* end) {
    if (!is_blank(*end) && !is_line_end(*end)) return false;
    skip_blanks(end);
    return true;
  }

  bool next_unusual_line();
  std::int64_t unusual_integer(const char* what, std::int64_t least, std::int64_t most);
  double unusual_real();
  bool refill();
  const char* invisible_cause() const;

  InputFile* file_;
  // Whole lines run from cursor_ to lines_end_, so that no scan needs a bound. The start of one
  // more line follows, up to data_end_.
  std::unique_ptr<char[]> buffer_;  // null in a share
  const char* cursor_;
  const char* lines_end_;
  const char* data_end_;
  std::int64_t line_ = 0;
  bool shared_out_ = false;
};

}  // namespace breccia
