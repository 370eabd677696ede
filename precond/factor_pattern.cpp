#include <algorithm>
#include <breccia/core/stopwatch.hpp>
#include <breccia/precond/factor_pattern.hpp>
#include <breccia/precond/ordering.hpp>
#include <utility>

namespace breccia {

namespace {

void choose_order(const ExecutionSpace& space, const Pattern& matrix, Elimination elimination,
                  const Subdomains& subdomains, FactorPattern& factor) {
  const Region region("breccia::reordering");
  Stopwatch watch(space);
  // A longer period gives better factors, and pays once each stage still has thousands of rows.
  const int period = std::clamp(matrix.rows / 4096, 32, 64);
  const bool one_thread = !on_gpu && !worth_threads(space, matrix.entries() / period);
  const bool staged = elimination == Elimination::coloured || (elimination != Elimination::diagonal && !one_thread);
  std::vector<int> stages(matrix.rows);
  if (staged) {
    const std::vector<int> offsets = to_host(space, matrix.offsets), columns = to_host(space, matrix.columns);
    stages = assign_stages(offsets.data(), columns.data(), subdomains, elimination == Elimination::natural ? 0 : period,
                           elimination == Elimination::coloured);
  }
  Order order = sort_by_stage(stages);
  factor.positions = to_device(space, "positions", order.positions);
  factor.schedule = one_thread ? Schedule(matrix.rows) : Schedule(space, std::move(order.stage_offsets));
  factor.ordering_seconds = watch.lap();
}

/// Calls `visit(side, column, entry)` for the off-diagonal entries of a row that the factors keep.
/// Side 0 is left of the diagonal, and 1 right.
struct KeptEntries {
  const int* offsets;
  const int* columns;
  const int* positions;
  Subdomains subdomains;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, const Visit& visit) const {
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) {
      const int j = columns[k];
      if (j != i && subdomains.keep(i, j)) visit(positions[j] < positions[i] ? 0 : 1, positions[j], k);
    }
  }
};

void split_rows(const ExecutionSpace& space, const KeptEntries& kept, const Indices& diagonal_entries,
                FactorPattern& factor) {
  const int rows = factor.rows;
  const Indices offsets = allocate<int>("factor_offsets", 2 * std::size_t(rows) + 1);
  const Indices diagonal_sources = allocate<int>("factor_diagonal_sources", rows);
  for_each(
      "breccia::factor_count", space, rows, KOKKOS_LAMBDA(int i) {
        int left = 0;
        int right = 0;
        kept(i, [&](int side, int /*column*/, int /*entry*/) { ++(side == 0 ? left : right); });
        const int p = kept.positions[i];
        offsets(p) = left;
        offsets(rows + p) = right;
        diagonal_sources(p) = diagonal_entries(i);
      });

  const int entries = counts_to_offsets(space, offsets);
  const Indices columns = allocate<int>("factor_columns", entries);
  const Indices sources = allocate<int>("factor_sources", entries);
  for_each(
      "breccia::factor_fill", space, rows, KOKKOS_LAMBDA(int i) {
        int left = offsets(kept.positions[i]);
        int right = offsets(rows + kept.positions[i]);
        kept(i, [&](int side, int column, int entry) {
          const int place = side == 0 ? left++ : right++;
          columns(place) = column;
          sources(place) = entry;
        });
      });
  sort_rows(space, {2 * rows, rows, offsets, columns}, sources);

  factor.lower = Kokkos::subview(offsets, std::make_pair(0, rows + 1));
  factor.upper = Kokkos::subview(offsets, std::make_pair(rows, 2 * rows + 1));
  factor.columns = columns;
  factor.sources = sources;
  factor.diagonal_sources = diagonal_sources;
}

Indices find_mirrors(const ExecutionSpace& space, const FactorPattern& factor) {
  const Indices lower = factor.lower;
  const Indices upper = factor.upper;
  const int* const columns = factor.columns.data();
  Indices mirrors = allocate<int>("factor_mirrors", read_one(space, lower, factor.rows));
  for_each(
      "breccia::factor_mirrors", space, factor.rows, KOKKOS_LAMBDA(int p) {
        for (int k = lower(p); k < lower(p + 1); ++k)
          mirrors(k) = find_sorted(columns, upper(columns[k]), upper(columns[k] + 1), p);
      });
  return mirrors;
}

}  // namespace

FactorPattern::FactorPattern(const ExecutionSpace& space, const Pattern& matrix, const Indices& diagonal_entries,
                             Elimination elimination, int subdomains)
    : rows(matrix.rows) {
  const Subdomains kept{rows, elimination == Elimination::diagonal ? rows : subdomains};
  choose_order(space, matrix, elimination, kept, *this);
  split_rows(space, {matrix.offsets.data(), matrix.columns.data(), positions.data(), kept}, diagonal_entries, *this);
  mirrors = find_mirrors(space, *this);
}

}  // namespace breccia
