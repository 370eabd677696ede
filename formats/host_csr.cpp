#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/formats/host_csr.hpp>
#include <breccia/formats/large_pages.hpp>
#include <cmath>
#include <numeric>
#include <utility>

namespace breccia {

namespace {

// One array of a stable counting sort. Arrays go one at a time, so that only one is held twice.
template <class T>
std::vector<T> by_row(std::vector<T> items, const std::vector<int>& rows, std::vector<std::int64_t>& offsets) {
  std::vector<T> sorted;
  resize_large(sorted, items.size());
  for (std::size_t k = 0; k < items.size(); ++k) sorted[offsets[rows[k]]++] = items[k];
  std::copy_backward(offsets.begin(), offsets.end() - 1, offsets.end());
  offsets.front() = 0;
  return sorted;
}

// Sorts each row and sums its duplicates, in place.
void tidy_rows(HostCsr& csr) {
  std::vector<std::pair<std::uint64_t, double>> row;  // keyed by the column, then by the position
  std::int64_t begin = 0, kept = 0;
  for (int i = 0; i < csr.height; ++i) {
    const std::int64_t end = csr.offsets[i + 1];
    const auto first = csr.columns.begin() + begin, last = csr.columns.begin() + end;
    if (kept == begin && std::adjacent_find(first, last, std::greater_equal<>()) == last) {
      begin = kept = end;
      continue;
    }
    row.clear();
    for (std::int64_t k = begin; k < end; ++k)
      row.emplace_back(std::uint64_t(csr.columns[k]) << 33 | std::uint64_t(k - begin), csr.values[k]);
    std::sort(row.begin(), row.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (const auto& [key, value] : row) {
      const int column = int(key >> 33);
      if (kept == csr.offsets[i] || csr.columns[kept - 1] != column) {
        csr.columns[kept] = column;
        csr.values[kept++] = value;
        continue;
      }
      double& sum = csr.values[kept - 1];
      if (std::isfinite(sum) && std::isfinite(value) && !std::isfinite(sum + value))
        fail("the entries at (", i + 1, ", ", column + 1, ") have a sum outside the range of a double");
      sum += value;
    }
    begin = std::exchange(csr.offsets[i + 1], kept);
  }
  csr.columns.resize(kept);
  csr.values.resize(kept);
}

}  // namespace

HostCoo::HostCoo(int row_count, int column_count, std::size_t entries) : height(row_count), width(column_count) {
  reserve_large(rows, entries);
  reserve_large(columns, entries);
  reserve_large(values, entries);
}

void HostCoo::append(const HostCoo& more) {
  rows.insert(rows.end(), more.rows.begin(), more.rows.end());
  columns.insert(columns.end(), more.columns.begin(), more.columns.end());
  values.insert(values.end(), more.values.begin(), more.values.end());
}

void HostCoo::clear() {
  rows.clear();
  columns.clear();
  values.clear();
}

std::optional<double> HostCsr::find(int row, int column) const {
  const auto last = columns.begin() + offsets[row + 1];
  const auto found = std::lower_bound(columns.begin() + offsets[row], last, column);
  if (found == last || *found != column) return std::nullopt;
  return values[found - columns.begin()];
}

HostCsr compress(HostCoo entries) {
  HostCsr csr{entries.height, entries.width, {}, std::move(entries.columns), std::move(entries.values)};
  const std::vector<int> rows = std::move(entries.rows);
  resize_large(csr.offsets, std::size_t(csr.height) + 1);
  for (const int row : rows) ++csr.offsets[row + 1];
  std::partial_sum(csr.offsets.begin(), csr.offsets.end(), csr.offsets.begin());
  if (!std::is_sorted(rows.begin(), rows.end())) {
    csr.columns = by_row(std::move(csr.columns), rows, csr.offsets);
    csr.values = by_row(std::move(csr.values), rows, csr.offsets);
  }
  tidy_rows(csr);
  return csr;
}

std::vector<double> dense_vector(HostCoo entries) {
  if (entries.width != 1) {
    std::swap(entries.height, entries.width);
    std::swap(entries.rows, entries.columns);
  }
  HostCsr column = compress(std::move(entries));
  if (column.entries() == column.height) return std::move(column.values);
  std::vector<double> values(column.height);
  for (int i = 0; i < column.height; ++i) values[i] = column.find(i, 0).value_or(0);
  return values;
}

}  // namespace breccia
