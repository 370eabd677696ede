#include <breccia/precond/galerkin.hpp>
#include <breccia/precond/product_pattern.hpp>

namespace breccia {

namespace {

/// The used slots of the first `rows` rows of P.
Pattern compress(const ExecutionSpace& space, const Indices& slot_columns, int rows, int width) {
  int* const from = slot_columns.data();
  const Indices offsets = allocate<int>("amg_p_offsets", std::size_t(rows) + 1);
  for_each(
      "breccia::amg_count_slots", space, rows, KOKKOS_LAMBDA(int i) {
        int count = 0;
        for (const int column : slots_of(from, i).at) count += column >= 0 ? 1 : 0;
        offsets(i) = count;
      });
  const Indices columns = allocate<int>("amg_p_entries", counts_to_offsets(space, offsets));
  for_each(
      "breccia::amg_copy_slots", space, rows, KOKKOS_LAMBDA(int i) {
        for (int k = offsets(i); k < offsets(i + 1); ++k) columns(k) = slots_of(from, i).at[k - offsets(i)];
      });
  return {rows, width, offsets, columns};
}

/// P as the right factor of a product.
template <class Real>
struct SlotFactor {
  int* columns;
  Real* weights;

  KOKKOS_FORCEINLINE_FUNCTION Real entry(int row, int column) const {
    const Slots<int> from = slots_of(columns, row);
    const Slots<Real> weight = slots_of(weights, row);
    Real value = 0;
    BRECCIA_UNROLL
    for (int s = 0; s < slots; ++s) value = from.at[s] == column ? weight.at[s] : value;
    return value;
  }
  /// Unused slots go to the `slots` places before `sums`, which saves a branch.
  void add_row(int row, Real factor, Real* sums) const {
    const Slots<int> to = slots_of(columns, row);
    const Slots<Real> weight = slots_of(weights, row);
    BRECCIA_UNROLL
    for (int s = 0; s < slots; ++s) sums[to.at[s] < 0 ? -1 - s : to.at[s]] += factor * weight.at[s];
  }
};

/// A matrix with sorted rows as the right factor of a product.
template <class Real>
struct SortedFactor {
  const int* offsets;
  const int* columns;
  const Real* values;

  KOKKOS_FORCEINLINE_FUNCTION Real entry(int row, int column) const {
    const int k = find_sorted(columns, offsets[row], offsets[row + 1], column);
    return k >= 0 ? values[k] : 0;
  }
  void add_row(int row, Real factor, Real* sums) const {
    for (int k = offsets[row], end = offsets[row + 1]; k < end; ++k) sums[columns[k]] += factor * values[k];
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

std::size_t dense_row_size(int width) { return std::size_t(width) + 16; }

/// The values of A B on its known pattern. A GPU thread gathers one entry. A CPU thread scatters a
/// row at a time into a dense row of its own, in `dense`.
template <class Real, class Factor>
void multiply(const char* label, const ExecutionSpace& space, const Csr<Real>& left, const Factor& b,
              const Pattern& product, Real* values, [[maybe_unused]] Real* dense) {
  const CsrRows<Real> a = left;
  const int* const columns = product.columns.data();
  if constexpr (on_gpu) {
    for_each_entry(label, space, product, ProductEntry<Real, Factor>{a, b, columns, values});
  } else {
    const int* const offsets = product.offsets.data();
    const auto multiply_rows = [=, size = dense_row_size(product.width)](int share, int begin, int end) {
      std::fill_n(dense + share * size, size, Real(0));
      Real* const sums = dense + share * size + slots;
      for (int i = begin; i < end; ++i) {
        for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) b.add_row(a.columns[k], a.values[k], sums);
        for (int k = offsets[i]; k < offsets[i + 1]; ++k) values[k] = std::exchange(sums[columns[k]], Real(0));
      }
    };
    for_each_share(label, space, product.rows, multiply_rows, 4 * product.mean_length());
  }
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
Galerkin<Real>::Galerkin(const ExecutionSpace& space, const Pattern& a, const Interpolation<Real>& p) {
  const Halo& coarse = p.coarse_halo();
  const Pattern with_ghosts = compress(space, p.columns(), a.width, coarse.extent());
  const Pattern owned = a.width == a.rows ? with_ghosts : compress(space, p.columns(), a.rows, coarse.owned());
  restriction_.pattern = transpose(space, owned);
  restriction_.values = allocate<Real>("amg_restriction", restriction_.pattern.entries());
  product_ = product_pattern(space, a, with_ghosts);
  coarse_.pattern = product_pattern(space, restriction_.pattern, product_);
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
  const SortedFactor<Real> product{product_.offsets.data(), product_.columns.data(), scratch};
  Real* const dense = scratch + product_.entries();
  transpose_weights(space, prolongation, restriction_);
  multiply("breccia::amg_a_times_p", space, a, prolongation, product_, scratch, dense);
  multiply("breccia::amg_r_times_ap", space, restriction_, product, coarse_.pattern, coarse_.values.data(), dense);
}

template class Galerkin<float>;
template class Galerkin<double>;

}  // namespace breccia
