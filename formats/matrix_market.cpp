#include <algorithm>
#include <array>
#include <breccia/formats/matrix_market.hpp>
#include <breccia/formats/matrix_market_header.hpp>
#include <breccia/formats/output_file.hpp>
#include <utility>

namespace breccia {

namespace {

using Symmetry = MatrixMarketHeader::Symmetry;

// Rows take memory even when the file says nothing about them. A matrix with empty rows is left
// for the solver to call singular, unless there are more than this.
constexpr std::int64_t most_empty_rows = 100'000;

bool next_entry_line(TextReader& reader) {
  while (reader.next_line())
    if (reader.peek() != '%') return true;
  return false;
}

// The first row that an array stores of a column.
int top_row(const MatrixMarketHeader& header, int column) {
  if (header.symmetry == Symmetry::general) return 0;
  return header.symmetry == Symmetry::skew ? column + 1 : column;
}

// Reads the rest of the file, and calls visit(entry) for each one stored.
template <class Visit>
void read_entries(TextReader& reader, const MatrixMarketHeader& header, const Visit& visit) {
  MatrixEntry entry{top_row(header, 0) - 1, 0, 1.0};
  for (std::int64_t count = 0; count < header.entries; ++count) {
    if (!next_entry_line(reader)) reader.fail("the file ends after ", count, " of its ", header.entries, " entries");
    if (header.coordinate) {
      entry.row = int(reader.integer("row index", 1, header.rows) - 1);
      if (!header.vector) entry.column = int(reader.integer("column index", 1, header.columns) - 1);
    } else if (++entry.row == header.rows) {
      entry.row = top_row(header, ++entry.column);
    }
    if (!header.pattern) entry.value = reader.real();
    expect_line_end(reader, "entry");
    visit(entry);
  }
  if (next_entry_line(reader))
    reader.fail("more data follows the ", header.entries, " entries that the header promises");
}

// A file that declares a symmetry, yet stores both of a pair, would have its values doubled.
void refuse_mirror_images(const std::filesystem::path& path, const std::vector<MatrixEntry>& entries) {
  std::vector<std::pair<int, int>> upper;
  for (const MatrixEntry& entry : entries)
    if (entry.row < entry.column) upper.emplace_back(entry.row, entry.column);
  std::sort(upper.begin(), upper.end());
  for (const MatrixEntry& entry : entries)
    if (entry.row > entry.column && std::binary_search(upper.begin(), upper.end(), std::pair(entry.column, entry.row)))
      fail(path.string(), ": the banner declares a symmetry, but entries (", entry.row + 1, ", ", entry.column + 1,
           ") and (", entry.column + 1, ", ", entry.row + 1,
           ") are both stored; keep one triangle, or write 'general'");
}

void add_mirror_images(std::vector<MatrixEntry>& entries, double sign) {
  for (std::size_t k = 0, stored = entries.size(); k < stored; ++k) {
    const MatrixEntry entry = entries[k];
    if (entry.row != entry.column) entries.push_back({entry.column, entry.row, sign * entry.value});
  }
}

int choose_block_size(const TextReader& reader, const MatrixMarketHeader& header, std::optional<int> wanted) {
  if (!wanted && header.block_height != header.block_width)
    reader.fail("the ISTL_STRUCT blocks of ", header.block_height, " x ", header.block_width, " are not square");
  const int block_size = wanted.value_or(header.block_height);
  if (const auto fault = block_size_fault(header.rows, block_size)) reader.fail(*fault);
  return block_size;
}

}  // namespace

HostMatrix read_matrix(const std::filesystem::path& path, std::optional<int> block_size) {
  TextReader reader(path);
  const MatrixMarketHeader header = read_matrix_market_header(reader);
  if (header.rows != header.columns)
    reader.fail("the matrix is ", header.rows, " x ", header.columns, ", but must be square");
  block_size = choose_block_size(reader, header, block_size);
  const int copies = header.symmetry == Symmetry::general ? 1 : 2;
  if (header.rows - copies * header.entries > most_empty_rows)
    reader.fail("the matrix has ", header.rows, " rows but only ", header.entries, " entries, so it is singular");

  // The header of a gzipped file or a pipe is trusted no further than the bytes on disk.
  std::vector<MatrixEntry> entries;
  entries.reserve(copies * std::min<std::uintmax_t>(header.entries, reader.file_bytes().value_or(0)));
  read_entries(reader, header, [&](const MatrixEntry& entry) { entries.push_back(entry); });
  if (header.symmetry != Symmetry::general) {
    refuse_mirror_images(path, entries);
    add_mirror_images(entries, header.symmetry == Symmetry::skew ? -1 : 1);
  }
  return assemble(header.rows, *block_size, entries);
}

std::vector<double> read_vector(const std::filesystem::path& path, std::int64_t size) {
  TextReader reader(path);
  const MatrixMarketHeader header = read_matrix_market_header(reader);
  if (header.rows > 1 && header.columns > 1)
    reader.fail("this is a matrix of ", header.rows, " x ", header.columns, ", but a single vector is needed");
  if (const int length = std::max(header.rows, header.columns); length != size)
    reader.fail("the vector has ", length, " entries, but the matrix has ", size, " rows");

  std::vector<double> values(size);
  read_entries(reader, header, [&](const MatrixEntry& entry) { values[entry.row + entry.column] += entry.value; });
  return values;
}

void write_vector(const std::filesystem::path& path, const std::vector<double>& values) {
  OutputFile file(path);
  file.write("%%MatrixMarket matrix array real general\n" + std::to_string(values.size()) + " 1\n");
  std::array<char, 32> line{};
  for (const double value : values) {
    char* const end = std::to_chars(line.data(), &line.back(), value).ptr;
    *end = '\n';
    file.write(std::string_view(line.data(), end + 1 - line.data()));
  }
  file.commit();
}

}  // namespace breccia
