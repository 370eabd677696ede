#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/formats/host_matrix.hpp>
#include <breccia/formats/large_pages.hpp>
#include <limits>
#include <utility>

namespace breccia {

namespace {

constexpr int largest_block_size = 6;

void end_row(HostMatrix& matrix) {
  if (matrix.columns.size() > std::size_t(std::numeric_limits<int>::max()))
    fail("the matrix has more than 2^31 - 1 blocks");
  matrix.row_offsets.push_back(int(matrix.columns.size()));
}

// Simulators write whole blocks, diagonal ones included, in the order of block CSR. Then the values
// need not move, and this returns the pattern.
std::optional<HostMatrix> pattern_in_order(const HostCoo& entries, int size) {
  const std::size_t area = size * size;
  if (entries.values.size() % area != 0) return std::nullopt;
  HostMatrix matrix;
  matrix.block_size = size;
  matrix.row_offsets.reserve(entries.height / size + 1);
  reserve_large(matrix.columns, entries.values.size() / area);
  std::size_t k = 0;
  for (int top = 0; top < entries.height; top += size) {
    bool has_diagonal = false;
    for (int previous = -1; k < entries.rows.size() && entries.rows[k] == top;) {
      const int left = entries.columns[k], column = size == 1 ? left : left / size;
      if (column <= previous || column * size != left) return std::nullopt;
      for (int i = 0; i < size; ++i)
        for (int j = 0; j < size; ++j, ++k)
          if (entries.rows[k] != top + i || entries.columns[k] != left + j) return std::nullopt;
      has_diagonal |= left == top;
      matrix.columns.push_back(previous = column);
    }
    if (!has_diagonal) return std::nullopt;
    end_row(matrix);
  }
  if (k != entries.rows.size()) return std::nullopt;
  return matrix;
}

HostMatrix block_pattern(const HostCsr& csr, int size) {
  HostMatrix matrix;
  matrix.block_size = size;
  matrix.row_offsets.reserve(csr.height / size + 1);
  std::vector<int> last_row(csr.width / size, -1);
  for (int row = 0; row < csr.height / size; ++row) {
    matrix.columns.push_back(row);
    last_row[row] = row;
    for (std::int64_t k = csr.offsets[row * size]; k < csr.offsets[(row + 1) * size]; ++k)
      if (const int column = csr.columns[k] / size; std::exchange(last_row[column], row) != row)
        matrix.columns.push_back(column);
    std::sort(matrix.columns.begin() + matrix.row_offsets.back(), matrix.columns.end());
    end_row(matrix);
  }
  matrix.columns.shrink_to_fit();
  return matrix;
}

bool has_whole_diagonal(const HostCsr& csr) {
  for (int row = 0; row < csr.height; ++row)
    if (!csr.find(row, row)) return false;
  return true;
}

HostMatrix to_blocks(HostCsr csr, int size) {
  if (size == 1 && csr.entries() <= std::numeric_limits<int>::max() && has_whole_diagonal(csr))
    return {1, {csr.offsets.begin(), csr.offsets.end()}, std::move(csr.columns), std::move(csr.values)};
  HostMatrix matrix = block_pattern(csr, size);
  resize_large(matrix.values, matrix.columns.size() * size * size);
  for (int row = 0; row < csr.height; ++row) {
    std::int64_t block = matrix.row_offsets[row / size];
    const int i = row % size;
    for (std::int64_t k = csr.offsets[row]; k < csr.offsets[row + 1]; ++k) {
      while (csr.columns[k] - matrix.columns[block] * size >= size) ++block;
      matrix.values[(block * size + i) * size + (csr.columns[k] - matrix.columns[block] * size)] = csr.values[k];
    }
  }
  return matrix;
}

}  // namespace

std::optional<std::string> block_size_fault(std::int64_t size, int block_size) {
  if (block_size < 1 || block_size > largest_block_size)
    return text("the block size is ", block_size, ", but must be from 1 to ", largest_block_size);
  if (size % block_size != 0) return text("the ", size, " rows do not divide into blocks of ", block_size);
  return std::nullopt;
}

HostMatrix assemble(HostCoo entries, int block_size) {
  std::optional<HostMatrix> matrix = pattern_in_order(entries, block_size);
  if (!matrix) return to_blocks(compress(std::move(entries)), block_size);
  matrix->values = std::move(entries.values);
  return std::move(*matrix);
}

HostCoo scalar_entries(const HostMatrix& matrix) {
  const int size = matrix.block_size;
  if (matrix.size() > std::numeric_limits<int>::max()) fail("the matrix has more than 2^31 - 1 rows");
  HostCoo entries(int(matrix.size()), int(matrix.size()), matrix.values.size());
  for (int row = 0; row < matrix.block_rows(); ++row)
    for (int i = 0; i < size; ++i)
      for (std::int64_t k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k)
        for (int j = 0; j < size; ++j)
          entries.add(row * size + i, matrix.columns[k] * size + j, matrix.values[(k * size + i) * size + j]);
  return entries;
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
