// A GPU searches: a thread finds the terms of one entry in the sorted rows of the right factor.
// A CPU scatters: a thread adds the right factor's rows into a dense row of its own.
#include <breccia/precond/galerkin.hpp>
#include <breccia/precond/product_pattern.hpp>
#include <climits>
#include <numeric>
#include <utility>

namespace breccia {

namespace {

/// P as the right factor of a product.
template <class Real>
struct SlotFactor {
  int* columns;
  Real* values;

  KOKKOS_FORCEINLINE_FUNCTION Real entry(int row, int column) const {
    const Slots<int> from = slots_of(columns, row);
    const Slots<Real> weight = slots_of(values, row);
    Real value = 0;
    BRECCIA_UNROLL
    for (int s = 0; s < slots; ++s) value = from.at[s] == column ? weight.at[s] : value;
    return value;
  }
  KOKKOS_FORCEINLINE_FUNCTION int column_after(int row, int column) const {
    const Slots<int> from = slots_of(columns, row);
    int next = INT_MAX;
    BRECCIA_UNROLL
    for (const int candidate : from.at) next = candidate > column ? smaller(next, candidate) : next;
    return next;
  }
  /// Calls `visit(column, entry)`, for the unused slots too: that saves a branch.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_row(int row, const Visit& visit) const {
    const Slots<int> to = slots_of(columns, row);
    BRECCIA_UNROLL
    for (int s = 0; s < slots; ++s) visit(to.at[s], std::int64_t(row) * slots + s);
  }
};

/// A P as the right factor of a product.
template <class Real>
struct CsrFactor {
  const int* offsets;
  const int* columns;
  const Real* values;

  KOKKOS_FORCEINLINE_FUNCTION Real entry(int row, int column) const {
    const int k = find_sorted(columns, offsets[row], offsets[row + 1], column);
    return k >= 0 ? values[k] : 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION int column_after(int row, int column) const {
    const int end = offsets[row + 1];
    const int k = first_above(columns, offsets[row], end, column);
    return k < end ? columns[k] : INT_MAX;
  }
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_row(int row, const Visit& visit) const {
    for (int k = offsets[row], end = offsets[row + 1]; k < end; ++k) visit(columns[k], k);
  }
};

template <class Real, class Factor>
struct ProductEntry {
  CsrRows<Real> a;
  Factor b;
  const int* columns;
  Real* values;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int entry) const {
    const int j = columns[entry];
    Real sum = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) sum += a.values[k] * b.entry(a.columns[k], j);
    values[entry] = sum;
  }
};

/// Gives each entry a thread, which finds its row. A well makes a few rows a hundred times the mean.
template <class Body>
struct AnyEntry {
  const int* offsets;
  int rows;
  Body body;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int entry) const {
    if (entry < offsets[rows]) body(first_above(offsets, 0, rows, entry) - 1, entry);  // the rest are ghosts'
  }
};

/// The values of A B on its known pattern. `dense` has a dense row for each host thread.
template <class Real, class Factor>
void multiply(const char* label, const ExecutionSpace& space, const Csr<Real>& left, const Factor& b,
              const Pattern& product, Real* values, [[maybe_unused]] Real* dense) {
  const CsrRows<Real> a = left;
  const int* const columns = product.columns.data();
  if constexpr (on_gpu) {
    using Entry = ProductEntry<Real, Factor>;
    const Entry entry{a, b, columns, values};
    // With so few terms, the search for the row would double the work.
    if (std::is_same_v<Factor, SlotFactor<Real>> && left.pattern.mean_length() <= 10)
      return for_each_entry(label, space, product, entry);
    for_each(label, space, product.entries(), AnyEntry<Entry>{product.offsets.data(), product.rows, entry});
  } else {
    const int* const offsets = product.offsets.data();
    const auto multiply_rows = [=, size = dense_row_size(product.width)](int share, int begin, int end) {
      std::fill_n(dense + share * size, size, Real(0));
      Real* const sums = dense + share * size + slots;
      for (int i = begin; i < end; ++i) {
        if (offsets[i] == offsets[i + 1]) continue;
        for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
          b.for_row(a.columns[k],
                    [&, factor = a.values[k]](int j, std::int64_t entry) { sums[j] += factor * b.values[entry]; });
        for (int k = offsets[i]; k < offsets[i + 1]; ++k) values[k] = std::exchange(sums[columns[k]], Real(0));
      }
    };
    for_each_share(label, space, product.rows, multiply_rows, 4 * product.mean_length());
  }
}

/// The first `width` columns of P.
Pattern compress(const ExecutionSpace& space, int* from, int rows, int width) {
  const Indices offsets = allocate<int>("amg_p_offsets", std::size_t(rows) + 1);
  for_each(
      "breccia::amg_count_slots", space, rows, KOKKOS_LAMBDA(int i) {
        int count = 0;
        for (const int column : slots_of(from, i).at) count += column >= 0 && column < width ? 1 : 0;
        offsets(i) = count;
      });
  const Indices columns = allocate<int>("amg_p_entries", counts_to_offsets(space, offsets));
  for_each(
      "breccia::amg_copy_slots", space, rows, KOKKOS_LAMBDA(int i) {
        int k = offsets(i);
        for (const int column : slots_of(from, i).at)
          if (column >= 0 && column < width) columns(k++) = column;
      });
  return {rows, width, offsets, columns};
}

/// Appends the rows of the ghosts to a pattern whose columns are coarse points, and returns the halo
/// that carries the values of their entries.
Halo append_ghost_rows(const ExecutionSpace& space, const Halo& rows, CoarsePoints& points, Pattern& pattern) {
  if (!rows.distributed()) return Halo(pattern.entries());
  sort_rows(space, pattern);  // so that the second sort below moves no entry of this rank
  std::vector<int> offsets = to_host(space, pattern.offsets);
  std::vector<int> bounds(2 * std::size_t(rows.extent()));
  for (int i = 0; i < rows.owned(); ++i) std::copy_n(&offsets[i], 2, &bounds[2 * i]);
  const Indices shared_bounds = to_device(space, "amg_row_bounds", bounds);
  rows.update_ghosts(space, shared_bounds.data(), 2);
  bounds = to_host(space, shared_bounds);

  std::vector<Owner> ghost_entries;
  for (int i = rows.owned(); i < rows.extent(); ++i) {
    for (int k = bounds[2 * i]; k < bounds[2 * i + 1]; ++k)
      ghost_entries.push_back({rows.ghosts()[i - rows.owned()].rank, k});
    offsets.push_back(pattern.entries() + int(ghost_entries.size()));
  }
  const Halo entries(rows.communicator(), pattern.entries(), ghost_entries, space);
  grow(space, pattern.columns, entries.extent());
  points.share(space, entries, pattern.columns.data(), 1);
  pattern = {rows.extent(), points.extent(), to_device(space, "amg_offsets", offsets), pattern.columns};

  // The rows came sorted by their owners' numbers, and a GPU needs them sorted by this rank's.
  std::vector<int> sources(entries.extent());
  std::iota(sources.begin(), sources.end(), 0);
  const Indices sorted_sources = to_device(space, "amg_sources", sources);
  sort_rows(space, pattern, sorted_sources);
  sources = to_host(space, sorted_sources);
  for (int k = entries.owned(); k < entries.extent(); ++k)
    ghost_entries[k - entries.owned()] = entries.ghosts()[sources[k] - entries.owned()];
  return Halo(rows.communicator(), entries.owned(), std::move(ghost_entries), space);
}

template <class Real>
void transpose_weights(const ExecutionSpace& space, const SlotFactor<Real>& p, const Csr<Real>& restriction) {
  const CsrRows<Real> r = restriction;
  for_each_entry(
      "breccia::amg_transpose_weights", space, restriction.pattern,
      KOKKOS_LAMBDA(int i, int k) { r.values[k] = p.entry(r.columns[k], i); });
}

}  // namespace

template <class Real>
Galerkin<Real>::Galerkin(const ExecutionSpace& space, const Pattern& a, const Interpolation<Real>& p,
                         CoarsePoints& points) {
  const SlotFactor<Real> prolongation{p.columns().data(), p.weights().data()};
  restriction_.pattern = transpose(space, compress(space, prolongation.columns, p.rows().extent(), points.owned()));
  restriction_.values = allocate<Real>("amg_restriction", restriction_.pattern.entries());
  product_ = product_pattern(space, a, prolongation, points.extent(), prolongation.columns);
  product_entries_ = append_ghost_rows(space, p.rows(), points, product_);
  const CsrFactor<Real> product{product_.offsets.data(), product_.columns.data(), nullptr};
  coarse_.pattern = product_pattern(space, restriction_.pattern, product, points.extent(), nullptr);
  coarse_.values = allocate<Real>("amg_matrix", coarse_.pattern.entries());
}

template <class Real>
std::size_t Galerkin<Real>::scratch_size(const ExecutionSpace& space) const {
  return product_.entries() + (on_gpu ? 0 : space.concurrency() * dense_row_size(product_.width));
}

template <class Real>
void Galerkin<Real>::update(const ExecutionSpace& space, const Csr<Real>& a, const Interpolation<Real>& p,
                            Real* scratch) const {
  const SlotFactor<Real> prolongation{p.columns().data(), p.weights().data()};
  const CsrFactor<Real> product{product_.offsets.data(), product_.columns.data(), scratch};
  Real* const dense = scratch + product_.entries();
  Pattern own_rows = product_;
  own_rows.rows = a.pattern.rows;
  transpose_weights(space, prolongation, restriction_);
  multiply("breccia::amg_a_times_p", space, a, prolongation, own_rows, scratch, dense);
  product_entries_.update_ghosts(space, scratch);
  multiply("breccia::amg_r_times_ap", space, restriction_, product, coarse_.pattern, coarse_.values.data(), dense);
}

template class Galerkin<float>;
template class Galerkin<double>;

}  // namespace breccia
