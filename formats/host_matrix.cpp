#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/formats/host_matrix.hpp>
#include <limits>
#include <numeric>

namespace breccia {

namespace {

constexpr int largest_block_size = 6;

using Iterator = std::vector<MatrixEntry>::const_iterator;

// Calls visit(block row, block column, first, last) for each run of consecutive entries in one
// block. Simulators write block by block, so the divisions and searches are paid once a block.
template <class Visit>
void for_each_run(const std::vector<MatrixEntry>& entries, int block_size, const Visit& visit) {
  for (auto first = entries.begin(); first != entries.end();) {
    const int row = first->row / block_size;
    const int column = first->column / block_size;
    const auto last = std::find_if(first + 1, entries.end(), [&](const MatrixEntry& entry) {
      return unsigned(entry.row - row * block_size) >= unsigned(block_size) ||
             unsigned(entry.column - column * block_size) >= unsigned(block_size);
    });
    visit(row, column, first, last);
    first = last;
  }
}

HostMatrix find_pattern(int block_rows, int block_size, const std::vector<MatrixEntry>& entries) {
  // A counting sort by row, of the diagonal and of every run.
  std::vector<std::size_t> ends(block_rows, 1);
  for_each_run(entries, block_size, [&](int row, int, Iterator, Iterator) { ++ends[row]; });
  std::vector<int> columns(std::accumulate(ends.begin(), ends.end(), std::size_t(0)));
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t(0));
  for (int row = 0; row < block_rows; ++row) columns[ends[row]++] = row;
  for_each_run(entries, block_size, [&](int row, int column, Iterator, Iterator) { columns[ends[row]++] = column; });

  HostMatrix matrix;
  matrix.block_size = block_size;
  matrix.row_offsets.reserve(ends.size() + 1);
  std::size_t begin = 0, kept = 0;
  for (const std::size_t end : ends) {
    std::sort(columns.data() + begin, columns.data() + end);
    const int* const distinct_end = std::unique(columns.data() + begin, columns.data() + end);
    for (const int* column = columns.data() + begin; column != distinct_end; ++column) columns[kept++] = *column;
    if (kept > std::size_t(std::numeric_limits<int>::max())) fail("the matrix has more than 2^31 - 1 blocks");
    matrix.row_offsets.push_back(int(kept));
    begin = end;
  }
  columns.resize(kept);
  columns.shrink_to_fit();
  matrix.columns = std::move(columns);
  return matrix;
}

}  // namespace

std::optional<std::string> block_size_fault(std::int64_t size, int block_size) {
  if (block_size < 1 || block_size > largest_block_size)
    return text("the block size is ", block_size, ", but must be from 1 to ", largest_block_size);
  if (size % block_size != 0) return text("the ", size, " rows do not divide into blocks of ", block_size);
  return std::nullopt;
}

HostMatrix assemble(int size, int block_size, const std::vector<MatrixEntry>& entries) {
  HostMatrix matrix = find_pattern(size / block_size, block_size, entries);
  const int area = block_size * block_size;
  matrix.values.resize(matrix.columns.size() * area);
  const int* const columns = matrix.columns.data();
  for_each_run(entries, block_size, [&](int row, int column, Iterator first, Iterator last) {
    const int* const found =
        std::lower_bound(columns + matrix.row_offsets[row], columns + matrix.row_offsets[row + 1], column);
    double* const block = matrix.values.data() + (found - columns) * area;
    for (; first != last; ++first)
      block[(first->row - row * block_size) * block_size + (first->column - column * block_size)] += first->value;
  });
  return matrix;
}

std::vector<double> row_sums(const HostMatrix& matrix) {
  std::vector<double> sums(matrix.size());
  const std::size_t block_size = matrix.block_size;
  const double* value = matrix.values.data();
  for (int row = 0; row < matrix.block_rows(); ++row)
    for (int k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k)
      for (std::size_t i = 0; i < block_size; ++i)
        for (std::size_t j = 0; j < block_size; ++j) sums[row * block_size + i] += *value++;
  return sums;
}

}  // namespace breccia
