#include <breccia/core/parallel.hpp>
#include <breccia/core/row_split.hpp>

namespace breccia {

namespace {

/// Fills `order`, and returns the number of interior rows.
int interior_first(const ExecutionSpace& space, const Pattern& pattern, const Indices& order) {
  const int rows = pattern.rows;
  const Indices before = allocate<int>("interior_rows", std::size_t(rows) + 1);
  for_each(
      "breccia::find_interior", space, rows, KOKKOS_LAMBDA(int i) {
        before(i) = 1;
        for (int k = pattern.offsets(i); k < pattern.offsets(i + 1); ++k)
          if (pattern.columns(k) >= rows) before(i) = 0;
      });
  const int interior = counts_to_offsets(space, before);
  for_each(
      "breccia::split_rows", space, rows,
      KOKKOS_LAMBDA(int i) { order(before(i + 1) > before(i) ? before(i) : interior + i - before(i)) = i; });
  return interior;
}

}  // namespace

RowSplit::RowSplit(const ExecutionSpace& space, const Pattern& pattern, const Halo& halo) {
  if (!halo.distributed()) return;
  order_ = allocate<int>("row_split", pattern.rows);
  interior_ = interior_first(space, pattern, order_);
}

}  // namespace breccia
