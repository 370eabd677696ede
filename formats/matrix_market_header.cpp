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

// The word that opens a comment, in lower case; empty if the line is no comment. AmgX's word keeps
// its two percent signs, without which it is prose.
std::string read_comment_tag(TextReader& reader) {
  if (reader.peek() != '%') return "";
  const std::string word = lower_case(reader.word());
  if (word == "%%amgx" || word == "%%nvamg") return "%%amgx";
  const std::size_t start = word.find_first_not_of('%');
  return start == std::string::npos ? lower_case(reader.word()) : word.substr(start);
}

void set_blocks(const TextReader& reader, MatrixMarketHeader& header, int height, int width) {
  if (header.blocks && (header.blocks->height != height || header.blocks->width != width))
    reader.fail("blocks of ", height, " x ", width, " contradict the earlier ", header.blocks->height, " x ",
                header.blocks->width);
  header.blocks = {height, width};
}

void read_amgx_line(TextReader& reader, MatrixMarketHeader& header) {
  header.amgx = header.amgx.value_or(MatrixMarketHeader::Amgx());
  MatrixMarketHeader::Amgx& amgx = *header.amgx;
  std::vector<int> sizes;
  while (!reader.at_line_end() && reader.peek() != '%') {
    if (TextReader::is_digit(reader.peek())) {
      sizes.push_back(int(reader.integer("block size", 1, largest_size)));
      continue;
    }
    const std::string flag = lower_case(reader.word());
    if (flag == "base0") {
      amgx.base0 = true;
    } else if (flag == "diagonal") {
      amgx.diagonal = true;
    } else if (flag == "rhs") {
      amgx.rhs = true;
    } else if (flag == "solution") {
      amgx.solution = true;
    } else if (flag != "sorted") {
      reader.fail("AmgX's flag ", TextReader::quote(flag), " is none of base0, diagonal, rhs, solution and sorted");
    }
  }
  if (sizes.size() > 2) reader.fail("AmgX's line has ", sizes.size(), " block sizes, but takes two at most");
  if (!sizes.empty()) set_blocks(reader, header, sizes.front(), sizes.back());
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
  std::string tag = read_comment_tag(reader);
  if (tag == "%%amgx") {
    read_amgx_line(reader, header);
    tag = reader.next_line() ? read_comment_tag(reader) : "";
  }
  if (tag != "matrixmarket")
    reader.fail(
        "not a Matrix Market file, which starts like '%%MatrixMarket matrix coordinate real general', "
        "nor PETSc binary");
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
    const std::string tag = read_comment_tag(reader);
    if (tag == "%%amgx") read_amgx_line(reader, header);
    if (tag == "istl_struct" && lower_case(reader.word()) == "blocked") {
      const int height = int(reader.integer("block height", 1, largest_size));
      set_blocks(reader, header, height, int(reader.integer("block width", 1, largest_size)));
    }
  }
  reader.fail("the file ends before the line of sizes");
}

void read_sizes(TextReader& reader, MatrixMarketHeader& header) {
  header.rows = int(reader.integer("number of rows", 0, largest_size));
  if (!header.vector) header.columns = int(reader.integer("number of columns", 0, largest_size));
  if (header.symmetry != Symmetry::general && header.rows != header.columns)
    reader.fail("a matrix of ", header.rows, " x ", header.columns, " cannot have a symmetry");

  const std::int64_t rows = header.rows;
  if (header.coordinate) {
    header.entries = reader.integer("number of entries", 0, std::numeric_limits<std::int64_t>::max() / 8);
  } else if (header.symmetry == Symmetry::general) {
    header.entries = rows * header.columns;
  } else {
    header.entries = rows * (header.symmetry == Symmetry::skew ? rows - 1 : rows + 1) / 2;
  }
  expect_line_end(reader, "sizes");
}

// Each word takes a character and a separator at least.
void check_promises(const TextReader& reader, MatrixMarketHeader& header) {
  const auto expect = [&](std::int64_t count, int words, const char* what) {
    if (!reader.file().can_hold(count, 2 * words))
      reader.fail("the header promises ", count, what, ", more than a file of ", *reader.file().file_bytes(),
                  " bytes can hold");
  };
  const int indices = header.vector ? 1 : 2;
  expect(header.entries, (header.coordinate ? indices : 0) + (header.pattern ? 0 : 1), " entries");
  if (!header.amgx) return;
  if (header.amgx->rhs) expect(header.rows, 1, " values of a right-hand side");
  if (header.amgx->solution) expect(header.columns, 1, " values of a solution");
  if (!header.amgx->diagonal) return;
  if (!header.blocks) header.blocks = {1, 1};
  const auto [height, width] = *header.blocks;
  if (header.rows != header.columns || height != width || header.rows % height != 0)
    reader.fail("a matrix of ", header.rows, " x ", header.columns, " has no diagonal of ", height, " x ", width,
                " blocks");
  expect(std::int64_t(header.rows) * width, 1, " values of diagonal blocks");
}

}  // namespace

MatrixMarketHeader read_matrix_market_header(TextReader& reader) {
  MatrixMarketHeader header;
  read_banner(reader, header);
  read_comments(reader, header);
  read_sizes(reader, header);
  check_promises(reader, header);
  return header;
}

}  // namespace breccia
