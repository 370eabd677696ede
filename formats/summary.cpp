#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/formats/padding.hpp>
#include <breccia/formats/summary.hpp>
#include <cmath>
#include <utility>

namespace breccia {

namespace {

template <class Visit>
void for_each_entry(const HostCsr& matrix, const Visit& visit) {
  for (int row = 0; row < matrix.height; ++row)
    for (std::int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k)
      visit(row, matrix.columns[k], matrix.values[k]);
}

// The blocks that the rows [top, bottom) occupy, if the grid of blocks is moved by `shift` along the
// diagonal and wraps round at the edges. `top` and `bottom` are multiples of the size.
std::int64_t count_blocks(const HostCsr& matrix, int size, int shift, int top, int bottom) {
  std::vector<int> last_row(matrix.width / size, -1);
  std::int64_t count = 0;
  for (int i = 0; i < bottom - top; ++i) {
    const int row = top + int((std::int64_t(i) + shift) % (bottom - top));
    for (std::int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      const int column = matrix.columns[k] - shift;
      if (std::exchange(last_row[(column < 0 ? column + matrix.width : column) / size], i / size) != i / size) ++count;
    }
  }
  return count;
}

std::string find_symmetry(const HostCsr& matrix) {
  if (matrix.height != matrix.width) return "not square";
  bool pattern = true, equal = true, opposite = true;
  // Rows ascend, so the search for mirror images only ever moves along a row.
  std::vector<std::int64_t> next = matrix.offsets;
  for_each_entry(matrix, [&](int row, int column, double value) {
    if (!pattern && !equal && !opposite) return;
    std::int64_t& k = next[column];
    const std::int64_t end = matrix.offsets[column + 1];
    while (k < end && matrix.columns[k] < row) ++k;
    const bool found = k < end && matrix.columns[k] == row;
    const double mirror = found ? matrix.values[k] : 0;
    pattern &= found;
    equal &= mirror == value;
    opposite &= mirror == -value;
  });
  if (equal || opposite) return equal ? "symmetric" : "skew-symmetric";
  return pattern ? "symmetric pattern" : "unsymmetric";
}

std::vector<StorageCost> storage_costs(const HostCsr& matrix, const Summary& summary, int block_size) {
  const std::int64_t rows = matrix.height, entries = matrix.entries();
  std::vector<bool> occupied(rows + matrix.width);
  for_each_entry(matrix, [&](int row, int column, double /*value*/) { occupied[rows - row + column] = true; });
  const std::int64_t diagonals = std::count(occupied.begin(), occupied.end(), true);
  const std::int64_t width = default_hyb_slots(rows, entries);
  std::int64_t rest = 0;
  for (int i = 0; i < rows; ++i) rest += std::max<std::int64_t>(matrix.offsets[i + 1] - matrix.offsets[i] - width, 0);

  // A value takes 8 bytes and an index 4. Where padding has no column to mark it, a byte marks up to 8 slots.
  const auto bytes = [](double each, std::int64_t count) { return each * double(count); };
  const std::int64_t ell = rows * summary.longest_row, dia = rows * diagonals, hyb = rows * width;
  std::vector<StorageCost> costs{{"CSR", "", bytes(12, entries) + bytes(4, rows + 1), 0, false},
                                 {"COO", "", bytes(16, entries), 0, false},
                                 {"ELL", text("width ", summary.longest_row), bytes(12, ell), ell - entries,
                                  exceeds_padding(ell - entries, entries)},
                                 {"DIA", text(diagonals, diagonals == 1 ? " diagonal" : " diagonals"),
                                  bytes(8, dia) + bytes(1, rows * ((diagonals + 7) / 8)) + bytes(4, diagonals),
                                  dia - entries, exceeds_padding(dia - entries, entries)},
                                 {"HYB", text("width ", width, ", ", rest, " in COO"), bytes(12, hyb) + bytes(16, rest),
                                  hyb + rest - entries, false}};
  if (const std::int64_t slots = summary.blocks * block_size * block_size; block_size > 1)
    costs.push_back({"BSR", text(block_size, " x ", block_size),
                     bytes(8, slots) + bytes(1, slots > entries ? slots / block_size : 0) +
                         bytes(4, summary.blocks + rows / block_size + 1),
                     slots - entries, exceeds_padding(slots - entries, entries)});
  return costs;
}

}  // namespace

Summary summarise(const HostCsr& matrix, int block_size) {
  Summary summary;
  summary.zero_diagonals = std::min(matrix.height, matrix.width);
  for_each_entry(matrix, [&](int row, int column, double value) {
    summary.lower_bandwidth = std::max(summary.lower_bandwidth, row - column);
    summary.upper_bandwidth = std::max(summary.upper_bandwidth, column - row);
    if (value == 0) {
      ++summary.zeros;
      return;
    }
    if (row == column) --summary.zero_diagonals;
    if (!std::isfinite(value)) {
      ++summary.non_finite;
      return;
    }
    if (summary.smallest == 0 || std::abs(value) < summary.smallest) summary.smallest = std::abs(value);
    summary.largest = std::max(summary.largest, std::abs(value));
  });
  for (int i = 0; i < matrix.height; ++i) {
    const int length = int(matrix.offsets[i + 1] - matrix.offsets[i]);
    summary.shortest_row = i == 0 ? length : std::min(summary.shortest_row, length);
    summary.longest_row = std::max(summary.longest_row, length);
    if (length == 0) ++summary.empty_rows;
  }
  summary.symmetry = find_symmetry(matrix);
  summary.blocks = count_blocks(matrix, block_size, 0, 0, matrix.height);
  summary.costs = storage_costs(matrix, summary, block_size);
  return summary;
}

// Writers drop the zeros of a block, so true blocks may be half empty, while a band fills false ones.
// What marks true blocks is that the pattern takes many more of them on any shifted grid.
int likely_block_size(const HostCsr& matrix) {
  constexpr int sample_rows = 60'000;  // a multiple of every size
  for (int size = 6; size > 1; --size) {
    if (matrix.height % size != 0 || matrix.width % size != 0) continue;
    const int top = std::max(matrix.height - sample_rows, 0) / 2 / size * size;
    const int bottom = std::min(top + sample_rows, matrix.height);
    const std::int64_t aligned = count_blocks(matrix, size, 0, top, bottom);
    bool likely = double(matrix.offsets[bottom] - matrix.offsets[top]) > 0.4 * size * size * double(aligned);
    for (int shift = 1; likely && shift < size; ++shift)
      likely = double(count_blocks(matrix, size, shift, top, bottom)) >= 1.25 * double(aligned);
    if (likely) return size;
  }
  return 1;
}

std::vector<std::string> picture(const HostCsr& matrix, int width) {
  if (matrix.height == 0 || matrix.width == 0) return {};
  // A character is about twice as high as it is wide, so a small matrix gets two for each column.
  const std::int64_t side = std::max(matrix.height, matrix.width);
  const auto cells = [&](int length) {
    return int((length * std::min<std::int64_t>(side, width / 2) + side - 1) / side);
  };
  const int lines = cells(matrix.height), across = std::min(2 * cells(matrix.width), matrix.width);
  std::vector<std::int64_t> counts(lines * across);
  for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double /*value*/) {
    ++counts[row * lines / matrix.height * across + column * across / matrix.width];
  });

  constexpr std::string_view shades = " .:+#";
  const std::int64_t most = std::max<std::int64_t>(*std::max_element(counts.begin(), counts.end()), 1);
  std::vector<std::string> text(lines);
  for (int cell = 0; cell < lines * across; ++cell)
    text[cell / across].append(2 * side <= width ? 2 : 1, shades[(4 * counts[cell] + most - 1) / most]);
  return text;
}

}  // namespace breccia
