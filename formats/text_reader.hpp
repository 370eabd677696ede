#pragma once

#include <breccia/core/error.hpp>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace breccia {

/// Streams a text file, plain or gzipped, as lines of words. Lines end in LF, CRLF or CR. A word
/// is read whole or refused, with the file and the line.
class TextReader {
 public:
  explicit TextReader(const std::filesystem::path& path);

  /// Moves to the first word of the next line that has one. Returns false at the end of the file.
  bool next_line();
  /// The first character of the next word, or that of the line's end.
  char peek() const { return *cursor_; }
  bool at_line_end() const { return is_line_end(*cursor_); }

  /// The next word, empty at the line's end. It is valid until `next_line`.
  std::string_view word();
  /// The next word, which must be a whole number within the bounds. `what` names it in errors.
  std::int64_t integer(const char* what, std::int64_t least, std::int64_t most) {
    std::int64_t value = 0;
    const bool plain = take(value, [&] { return value >= least && value <= most; });
    return plain ? value : unusual_integer(what, least, most);
  }
  /// The next word, which must be a finite number as C or Fortran writes it.
  double real() {
    double value = 0;
    return take(value, [&] { return std::isfinite(value); }) ? value : unusual_real();
  }

  /// The size on disk; none for a pipe.
  std::optional<std::uintmax_t> file_bytes() const { return file_bytes_; }
  /// A bound on the length of the text; none for a pipe.
  std::optional<std::uintmax_t> most_text_bytes() const;

  /// Throws an Error that names the file and the current line.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    breccia::fail(name_, line_ > 0 ? text(':', line_) : "", ": ", parts...);
  }
  /// `word` as an error shows it: short, printable and in quotes.
  static std::string quote(std::string_view word);

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  void skip_blanks() {
    while (is_blank(*cursor_)) ++cursor_;
  }

  // The fast path: consumes the next word if std::from_chars reads all of it and it is valid.
  template <class Number, class Valid>
  bool take(Number& value, const Valid& valid) {
    const auto [end, error] = std::from_chars(cursor_, lines_end_, value);
    if (error != std::errc() || !(is_blank(*end) || is_line_end(*end)) || !valid()) return false;
    cursor_ = end;
    skip_blanks();
    return true;
  }
  std::int64_t unusual_integer(const char* what, std::int64_t least, std::int64_t most);
  double unusual_real();
  bool refill();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::optional<std::uintmax_t> file_bytes_;
  // Whole lines run from cursor_ to lines_end_, so that no scan needs a bound. The start of one
  // more line follows, up to data_end_.
  std::vector<char> buffer_;
  const char* cursor_;
  const char* lines_end_;
  const char* data_end_;
  std::int64_t line_ = 0;
};

}  // namespace breccia
