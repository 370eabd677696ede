#include <algorithm>
#include <breccia/formats/renumbering.hpp>

namespace breccia {

namespace {

HostMatrix renumbered(const HostMatrix& a, const std::vector<int>& rows, const std::vector<int>& numbers) {
  const std::ptrdiff_t area = a.block_size * a.block_size;
  HostMatrix result{a.block_size, {0}, {}, {}};
  result.columns.reserve(a.columns.size());
  result.values.reserve(a.values.size());
  for (const int i : rows) {
    const int begin = a.row_offsets[i], end = a.row_offsets[i + 1];
    for (int k = begin; k < end; ++k) result.columns.push_back(numbers[a.columns[k]]);
    result.values.insert(result.values.end(), a.values.begin() + begin * area, a.values.begin() + end * area);
    result.row_offsets.push_back(int(result.columns.size()));
  }
  return result;
}

}  // namespace

void renumber(SavedSystem& system, const std::vector<int>& rows) {
  if (std::is_sorted(rows.begin(), rows.end())) return;
  std::vector<int> numbers(rows.size());
  for (int n = 0; n < int(rows.size()); ++n) numbers[rows[n]] = n;
  system.matrix = renumbered(system.matrix, rows, numbers);
  if (system.factorised) system.factorised = renumbered(*system.factorised, rows, numbers);
  const std::size_t b = system.matrix.block_size;
  for (std::vector<double>* vector : {&system.rhs, &system.guess, &system.weights}) {
    const std::vector<double> old = *vector;
    for (std::size_t k = 0; k < old.size(); ++k) (*vector)[numbers[k / b] * b + k % b] = old[k];
  }
  for (Well& well : system.wells)
    for (int& cell : well.cells) cell = numbers[cell];
}

}  // namespace breccia
