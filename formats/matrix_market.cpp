#include <algorithm>
#include <breccia/core/host_threads.hpp>
#include <breccia/formats/matrix_market.hpp>
#include <breccia/formats/matrix_market_header.hpp>
#include <utility>

namespace breccia {

namespace {

using Symmetry = MatrixMarketHeader::Symmetry;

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

void read_coordinate_entry(TextReader& reader, const MatrixMarketHeader& header, HostCoo& entries) {
  const std::int64_t base = header.amgx && header.amgx->base0 ? 0 : 1;
  const std::int64_t row = reader.integer("row index", base, base + header.rows - 1) - base;
  const std::int64_t column =
      header.vector ? 0 : reader.integer("column index", base, base + header.columns - 1) - base;
  entries.add(int(row), int(column), header.pattern ? 1 : reader.real());
  expect_line_end(reader, "entry");
}

// Has threads read the lines that are in memory. If they meet a fault, or more than the entries that are
// due, it takes none, and so leaves the verdict to one reader. `parts` is room that lasts between calls.
void read_with_threads(TextReader& reader, const MatrixMarketHeader& header, std::vector<HostCoo>& parts,
                       HostCoo& entries) {
  std::vector<TextReader> shares = reader.share_out(int(parts.size()));
  if (shares.empty()) return;
  try {
    for_each_with_threads(int(shares.size()), [&](int s) {
      // On this thread's stack, they share no cache line with another's.
      TextReader share = std::move(shares[s]);
      HostCoo part = std::move(parts[s]);
      part.clear();
      while (next_entry_line(share)) read_coordinate_entry(share, header, part);
      shares[s] = std::move(share);
      parts[s] = std::move(part);
    });
  } catch (const Error&) {
    return;
  }
  std::size_t count = entries.values.size();
  for (std::size_t s = 0; s < shares.size(); ++s) count += parts[s].values.size();
  if (std::int64_t(count) > header.entries) return;
  for (std::size_t s = 0; s < shares.size(); ++s) entries.append(parts[s]);
  reader.skip(shares);
}

void read_entries(TextReader& reader, const MatrixMarketHeader& header, HostCoo& entries) {
  std::vector<HostCoo> parts(host_threads());
  int row = top_row(header, 0) - 1, column = 0;  // of an array
  while (std::int64_t(entries.values.size()) < header.entries) {
    if (!next_entry_line(reader))
      reader.fail("the file ends after ", entries.values.size(), " of its ", header.entries, " entries");
    if (header.coordinate) {
      read_coordinate_entry(reader, header, entries);
      if (parts.size() > 1) read_with_threads(reader, header, parts, entries);
      continue;
    }
    if (++row == header.rows) row = top_row(header, ++column);
    entries.add(row, column, header.pattern ? 1 : reader.real());
    expect_line_end(reader, "entry");
  }
}

// A file that declares a symmetry, yet stores both of a pair, would have its values doubled.
void refuse_mirror_images(const std::string& name, const HostCoo& entries) {
  const std::vector<int>&rows = entries.rows, &columns = entries.columns;
  if (std::equal(rows.begin(), rows.end(), columns.begin(), std::less_equal<>())) return;
  std::vector<std::pair<int, int>> upper;
  for (std::size_t k = 0; k < rows.size(); ++k)
    if (rows[k] < columns[k]) upper.emplace_back(rows[k], columns[k]);
  std::sort(upper.begin(), upper.end());
  for (std::size_t k = 0; k < rows.size(); ++k)
    if (rows[k] > columns[k] && std::binary_search(upper.begin(), upper.end(), std::pair(columns[k], rows[k])))
      fail(name, ": the banner declares a symmetry, but entries (", rows[k] + 1, ", ", columns[k] + 1, ") and (",
           columns[k] + 1, ", ", rows[k] + 1, ") are both stored; keep one triangle, or write 'general'");
}

void add_mirror_images(HostCoo& entries, double sign) {
  for (std::size_t k = 0, stored = entries.values.size(); k < stored; ++k)
    if (entries.rows[k] != entries.columns[k])
      entries.add(entries.columns[k], entries.rows[k], sign * entries.values[k]);
}

// AmgX reads what follows the entries as a stream of numbers, whatever the lines.
bool next_appended(TextReader& reader) {
  return (!reader.at_line_end() && reader.peek() != '%') || next_entry_line(reader);
}

void read_amgx_diagonal(TextReader& reader, int size, HostCoo& entries) {
  // The blocks replace any that are among the entries in some of AmgX's solvers, and add to them in others.
  for (std::size_t k = 0; k < entries.values.size(); ++k)
    if (entries.rows[k] / size == entries.columns[k] / size && entries.values[k] != 0)
      fail(reader.file().name(), ": AmgX's line says that the diagonal follows the entries, but (", entries.rows[k] + 1,
           ", ", entries.columns[k] + 1, ") is among them");
  for (int row = 0; row < entries.height; ++row)
    for (int j = 0; j < size; ++j) {
      if (!next_appended(reader))
        reader.fail("the file ends after ", row / size, " of its ", entries.height / size, " diagonal blocks");
      entries.add(row, row / size * size + j, reader.real());
    }
}

// AmgX writes each vector's length before it, but reads vectors without. The count tells which this is.
void read_amgx_vectors(TextReader& reader, const MatrixMarketHeader& header, MatrixFile& file) {
  std::vector<std::pair<std::vector<double>*, int>> vectors;
  if (header.amgx->rhs) vectors.emplace_back(&file.rhs, header.rows);
  if (header.amgx->solution) vectors.emplace_back(&file.solution, header.columns);
  if (vectors.empty()) return;
  std::size_t values = 0;
  for (const auto& vector : vectors) values += vector.second;

  std::vector<double> numbers;
  bool has_lengths = false;
  while (next_appended(reader)) {
    if (numbers.size() == values + vectors.size()) reader.fail("more data follows the appended vectors");
    numbers.push_back(reader.real());
    has_lengths = numbers.size() > values || numbers.front() == vectors.front().second;
  }
  if (const std::size_t expected = values + (has_lengths ? vectors.size() : 0); numbers.size() < expected)
    reader.fail("the file ends after ", numbers.size(), " of the ", expected, " numbers of its appended vectors",
                has_lengths ? ", their lengths included" : "");
  auto next = numbers.begin();
  for (const auto& [vector, length] : vectors) {
    if (has_lengths && *next++ != length)
      fail(reader.file().name(), ": an appended vector starts with the length ", next[-1], ", but must have ", length,
           " entries");
    vector->assign(next, next + length);
    next += length;
  }
}

}  // namespace

MatrixFile read_matrix_market(InputFile& file, const ShapeCheck& check) {
  TextReader reader(file);
  const MatrixMarketHeader header = read_matrix_market_header(reader);
  if (const auto fault = check({header.rows, header.columns, header.most_entries(), header.blocks}))
    reader.fail(*fault);

  MatrixFile contents;
  contents.format = header.amgx ? "Matrix Market of AmgX" : "Matrix Market";
  contents.is_vector = header.vector || (!header.coordinate && header.columns == 1);
  contents.blocks = header.blocks;
  contents.entries = HostCoo(header.rows, header.columns, file.room_for(header.most_entries()));
  read_entries(reader, header, contents.entries);
  if (header.symmetry != Symmetry::general) {
    refuse_mirror_images(file.name(), contents.entries);
    add_mirror_images(contents.entries, header.symmetry == Symmetry::skew ? -1 : 1);
  }
  if (header.amgx && header.amgx->diagonal) read_amgx_diagonal(reader, contents.block_size(), contents.entries);
  if (header.amgx) read_amgx_vectors(reader, header, contents);
  if (next_appended(reader)) reader.fail("more data follows the ", header.entries, " entries that the header promises");
  return contents;
}

}  // namespace breccia
