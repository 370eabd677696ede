#include <algorithm>
#include <breccia/formats/matrix_market_header.hpp>
#include <initializer_list>
#include <limits>

namespace breccia {

namespace {

using Symmetry = MatrixMarketHeader::Symmetry;
constexpr int largest_size = std::numeric_limits<int>::max();

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
  return lower;
}

// The word that opens a comment, in lower case; empty if the line is no comment.
std::string read_comment_tag(TextReader& reader) {
  if (reader.peek() != '%') return "";
  const std::string_view word = reader.word();
  const std::size_t start = word.find_first_not_of('%');
  std::string tag = lower_case(start == std::string_view::npos ? reader.word() : word.substr(start));
  // These lines can change the base of the indices and the meaning of the entries.
  if (start == 2 && (tag == "nvamg" || tag == "amgx"))
    reader.fail("AmgX's extension of Matrix Market (", word, ") is not supported");
  return tag;
}

std::string read_choice(TextReader& reader, const char* what, std::initializer_list<std::string_view> choices) {
  const std::string_view word = reader.word();
  std::string choice = lower_case(word);
  if (choice == "complex") reader.fail("complex values are not supported");
  if (std::find(choices.begin(), choices.end(), choice) != choices.end()) return choice;
  std::string list;
  for (const std::string_view each : choices) list.append(list.empty() ? "" : ", ").append(each);
  reader.fail("the banner's ", what, " is ", word.empty() ? "missing" : TextReader::quote(word),
              ", but must be one of ", list);
}

void read_banner(TextReader& reader, MatrixMarketHeader& header) {
  if (!reader.next_line()) reader.fail("the file is empty");
  if (read_comment_tag(reader) != "matrixmarket")
    reader.fail("not a Matrix Market file, which starts like '%%MatrixMarket matrix coordinate real general'");
  header.vector = read_choice(reader, "object", {"matrix", "vector"}) == "vector";
  header.coordinate = read_choice(reader, "format", {"coordinate", "array"}) == "coordinate";
  header.pattern =
      read_choice(reader, "field", {"real", "double", "integer", "unsigned-integer", "pattern"}) == "pattern";
  const std::string symmetry = read_choice(reader, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
  if (symmetry != "general") header.symmetry = symmetry == "skew-symmetric" ? Symmetry::skew : Symmetry::symmetric;
  expect_line_end(reader, "symmetry");
  if (header.pattern && !header.coordinate) reader.fail("an array has values, so its field cannot be 'pattern'");
}

void read_comments(TextReader& reader, MatrixMarketHeader& header) {
  while (reader.next_line()) {
    if (reader.peek() != '%') return;
    if (read_comment_tag(reader) == "istl_struct" && lower_case(reader.word()) == "blocked") {
      header.block_height = int(reader.integer("block height", 1, largest_size));
      header.block_width = int(reader.integer("block width", 1, largest_size));
    }
  }
  reader.fail("the file ends before the line of sizes");
}

void read_sizes(TextReader& reader, MatrixMarketHeader& header) {
  header.rows = int(reader.integer("number of rows", 1, largest_size));
  if (!header.vector) header.columns = int(reader.integer("number of columns", 1, largest_size));
  if (header.symmetry != Symmetry::general && header.rows != header.columns)
    reader.fail("a matrix of ", header.rows, " x ", header.columns, " cannot have a symmetry");

  const std::int64_t rows = header.rows;
  if (header.coordinate) {
    header.entries = reader.integer("number of entries", 0, std::numeric_limits<std::int64_t>::max() / 4);
  } else if (header.symmetry == Symmetry::general) {
    header.entries = rows * header.columns;
  } else {
    header.entries = rows * (header.symmetry == Symmetry::skew ? rows - 1 : rows + 1) / 2;
  }
  expect_line_end(reader, "sizes");
}

}  // namespace

MatrixMarketHeader read_matrix_market_header(TextReader& reader) {
  MatrixMarketHeader header;
  read_banner(reader, header);
  read_comments(reader, header);
  read_sizes(reader, header);

  // Each word of an entry takes a character and a separator at least.
  const int indices = header.vector ? 1 : 2;
  const int words = (header.coordinate ? indices : 0) + (header.pattern ? 0 : 1);
  if (const auto bytes = reader.most_text_bytes(); bytes && std::uintmax_t(header.entries) > *bytes / 2 / words)
    reader.fail("the header promises ", header.entries, " entries, more than a file of ", *reader.file_bytes(),
                " bytes can hold");
  return header;
}

}  // namespace breccia
