#include <breccia/core/dispatch.hpp>
#include <breccia/core/small_block.hpp>
#include <breccia/precond/block_array.hpp>
#include <breccia/precond/pressure_system.hpp>

namespace breccia {

namespace {

template <class Real, int B>
using ColumnArray = BlockArray<Real, B, 1>;

template <class Scalar, int B>
struct ColumnSums {
  const int* offsets;
  const int* entries;
  int last_entry;
  const Scalar* values;

  KOKKOS_FORCEINLINE_FUNCTION void add(int column, SmallVector<double, B * B>& sum) const {
    for (int k = offsets[column]; k < offsets[column + 1]; ++k) {
      if (!on_gpu) prefetch_at<B * B>(values + std::int64_t(entries[k + smaller(64, last_entry - k)]) * B * B);
      const Scalar* const block = values + std::int64_t(entries[k]) * B * B;
      BRECCIA_UNROLL
      for (int e = 0; e < B * B; ++e) sum[e] += block[e];
    }
  }
};

/// Zeroes the sums of the owned columns, and fills in those of the ghosts.
template <class Scalar, int B>
struct GhostSums {
  ColumnSums<Scalar, B> columns;
  int owned;
  double* sums;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int column) const {
    SmallVector<double, B * B> sum{};
    if (column >= owned) columns.add(column, sum);
    for (int e = 0; e < B * B; ++e) sums[std::int64_t(column) * B * B + e] = sum[e];
  }
};

template <class Scalar, class Real, int B>
struct FormRow {
  using Weights = SmallVector<double, B>;

  ColumnSums<Scalar, B> sums;
  const double* remote_sums;
  const Scalar* given;
  const int* offsets;  // of A, whose entries come first in each row of the pressure matrix
  const int* diagonal;
  int index;
  bool unit_diagonal;
  double scale;
  Real* weights;
  ColumnArray<Real, B> pressure_columns;
  CsrRows<Real> matrix;
  WellContacts wells = {};  // if there are any, the rows are their cells

  /// The combination of the rows of a row-major block that cancels all but the pressure column.
  KOKKOS_FORCEINLINE_FUNCTION Weights cancelling(const SmallVector<double, B * B>& block) const {
    double rows[B][2 * B - 1];
    BRECCIA_UNROLL
    for (int e = 0; e < B * B; ++e) {
      if (e % B < B - 1) rows[e / B][e % B] = e % B < index ? block[e] : block[smaller(e + 1, B * B - 1)];
      rows[e / B][B - 1 + e % B] = e / B == e % B ? 1 : 0;
    }
    eliminate<B - 1>(rows);
    Weights w;
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) w[c] = rows[B - 1][B - 1 + c];
    return w;
  }

  /// Scales the weights to a largest of 1 and a positive diagonal. Returns false if less than
  /// `least_share` of that diagonal's terms survives their cancellation.
  KOKKOS_FORCEINLINE_FUNCTION bool normalise(Weights& w, const Scalar* own, double least_share) const {
    double net = 0;
    double gross = 0;
    double largest = 0;
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) {
      net += w[c] * own[c * B + index];
      gross += magnitude(w[c] * own[c * B + index]);
      largest = larger(largest, magnitude(w[c]));
    }
    const double factor = (net < 0 ? -1 : 1) / largest;
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) w[c] *= factor;
    return magnitude(net) > least_share * gross;
  }

  KOKKOS_FORCEINLINE_FUNCTION Weights weigh(int i, int item) const {
    const Scalar* const own = sums.values + std::int64_t(diagonal[i]) * B * B;
    Weights w;
    if (given != nullptr) {
      BRECCIA_UNROLL
      for (int c = 0; c < B; ++c) w[c] = given[std::int64_t(i) * B + c];
      if (normalise(w, own, 0)) return w;
    }
    for (int attempt = sums.offsets != nullptr ? 0 : 1; attempt < 2; ++attempt) {
      SmallVector<double, B * B> block;
      BRECCIA_UNROLL
      for (int e = 0; e < B * B; ++e)
        block[e] = attempt == 1 ? own[e] : remote_sums != nullptr ? remote_sums[std::int64_t(i) * B * B + e] : 0;
      if (attempt == 0) sums.add(i, block);
      if (attempt == 0 && wells.count > 0) {
        BRECCIA_UNROLL
        for (int e = 0; e < B * B; ++e) block[e] += wells.column_sum(item, e / B, e % B);
      }
      w = cancelling(block);
      if (normalise(w, own, attempt == 0 ? 0.05 : 0)) return w;
    }
    // The block is singular, which the smoother may yet survive: take the equations as they are.
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) w[c] = own[c * B + index] < 0 ? -1 : 1;
    return w;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int item) const {
    const int i = wells.count > 0 ? wells.cells[item] : item;
    Weights w = weigh(i, item);
    double unit = 0;
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) unit += w[c] * scale * sums.values[(std::int64_t(diagonal[i]) * B + c) * B + index];
    const double factor = unit_diagonal && unit > 0 ? 1 / unit : 1;
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) w[c] = weights[std::int64_t(i) * B + c] = Real(factor * w[c]);
    for (int k = offsets[i], entry = matrix.offsets[i], end = offsets[i + 1]; k < end; ++k, ++entry) {
      prefetch<B * B>(sums.values + std::int64_t(k) * B * B);
      Weights column;
      BRECCIA_UNROLL
      for (int c = 0; c < B; ++c) column[c] = scale * sums.values[(std::int64_t(k) * B + c) * B + index];
      double sum = 0;
      BRECCIA_UNROLL
      for (int c = 0; c < B; ++c) {
        *pressure_columns.address(entry, c) = Real(column[c]);
        sum += w[c] * column[c];
      }
      matrix.values[entry] = Real(sum);
    }
  }
};

template <class Scalar, class Real, int B>
struct RestrictRow {
  const Real* weights;
  const Scalar* r;
  Real* rhs;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    double sum = 0;
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) sum += double(weights[i * B + c]) * r[i * B + c];
    rhs[i] = Real(sum);
  }
};

template <class Scalar, class Real, int B>
struct SubtractRow {
  static constexpr int batch = on_gpu ? 4 : 1;
  Rows rows;
  int cells;
  CsrRows<Real> matrix;
  ColumnArray<Real, B> pressure_columns;
  const Scalar* r;
  const Real* pressure;
  const int* positions;
  Real* remainder;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int item) const {
    const int i = rows[item];
    if (i >= cells) return;
    Lanes<Real, B> sum{};
    const int end = matrix.offsets[i + 1];
    prefetch<8 * B>(pressure_columns.address(end));
    prefetch<1>(matrix.columns + end, stream_distance / 2);
    for (int first = matrix.offsets[i]; first < end; first += batch) {
      BRECCIA_UNROLL
      for (int u = 0; u < batch; ++u) {
        const bool real = u == 0 || u < end - first;
        const int k = real ? first + u : first;
        const Real value = pressure[matrix.columns[k]];
        sum.add(pressure_columns.load_column(k, 0), real ? value : Real(0));
      }
    }
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c)
      remainder[std::int64_t(positions[i]) * B + c] = Real(r[std::int64_t(i) * B + c]) - sum[c];
  }
};

}  // namespace

template <class Scalar, class Real>
PressureSystem<Scalar, Real>::PressureSystem(const System<Scalar>& system, const Pressure& pressure, bool column_sums,
                                             const Vector<Scalar>& given)
    : a_(system.matrix),
      index_(pressure.index),
      conservative_(pressure.conservative),
      given_(given),
      weights_(allocate<Real>("cpr_weights", a_.size())) {
  const BlockMatrix<Scalar>& a = a_;
  if (!system.wells.empty()) wells_.emplace(a.space(), a.pattern(), a.halo(), system.wells);
  const Pattern& pattern = wells_ ? wells_->pattern() : a.pattern();
  matrix_ = {pattern, allocate<Real>("cpr_pressure_matrix", pattern.entries())};
  pressure_columns_ = allocate_blocks<Real>("cpr_pressure_columns", pattern.entries(), a.block_size());
  split_ = RowSplit(a.space(), pattern, halo());
  if (!column_sums || a.block_size() == 1) return;
  const MappedPattern columns = transpose(a.space(), a.pattern());
  column_offsets_ = columns.offsets;
  column_entries_ = columns.sources;
  if (a.halo().distributed()) remote_sums_ = allocate<double>("cpr_remote_sums", a.ghosted_size() * a.block_size());
}

template <class Scalar, class Real>
void PressureSystem<Scalar, Real>::update(double scale) {
  const Halo& halo = a_.halo();
  with_block_size(a_.block_size(), [&](auto size) {
    constexpr int b = decltype(size)::value;
    const ColumnSums<Scalar, b> sums{column_offsets_.data(), column_entries_.data(), a_.pattern().entries() - 1,
                                     a_.values().data()};
    if (sums.offsets != nullptr && halo.distributed()) {
      for_each("breccia::cpr_ghost_sums", a_.space(), halo.extent(),
               GhostSums<Scalar, b>{sums, halo.owned(), remote_sums_.data()});
      halo.add_to_owners(a_.space(), remote_sums_.data(), b * b);
    }
    FormRow<Scalar, Real, b> form{sums,
                                  remote_sums_.data(),
                                  given_.data(),
                                  a_.pattern().offsets.data(),
                                  a_.diagonal_entries().data(),
                                  index_,
                                  !conservative_,
                                  scale,
                                  weights_.data(),
                                  ColumnArray<Real, decltype(size)::value>(pressure_columns_),
                                  matrix_};
    for_each("breccia::cpr_form_pressure", a_.space(), halo.owned(), form, 16 * b);
    if (!wells_ || sums.offsets == nullptr) return;
    // A well on rate control cancels its own part of A's sums. Without that the pressure system would lose mass.
    form.wells = wells_->contacts();
    for_each("breccia::cpr_form_perforated", a_.space(), form.wells.count, form, 16 * b);
  });
  if (wells_) wells_->update(index_, scale, weights_.data(), matrix_, pressure_columns_);
}

template <class Scalar, class Real>
void PressureSystem<Scalar, Real>::restrict_to_pressure(const Scalar* r, Real* rhs) const {
  with_block_size(a_.block_size(), [&](auto size) {
    for_each("breccia::cpr_restrict", a_.space(), std::int64_t(a_.block_rows()),
             RestrictRow<Scalar, Real, decltype(size)::value>{weights_.data(), r, rhs}, size);
  });
}

template <class Scalar, class Real>
void PressureSystem<Scalar, Real>::subtract_pressure(const Scalar* r, Real* pressure, const int* positions,
                                                     Real* remainder) const {
  with_block_size(a_.block_size(), [&](auto size) {
    using Kernel = SubtractRow<Scalar, Real, decltype(size)::value>;
    const ColumnArray<Real, decltype(size)::value> columns(pressure_columns_);
    split_.overlap(a_.space(), halo(), pressure, 1, [&](const Rows& rows) {
      for_each("breccia::cpr_subtract_pressure", a_.space(), rows.count,
               Kernel{rows, a_.block_rows(), matrix_, columns, r, pressure, positions, remainder},
               a_.pattern().mean_length());
    });
  });
}

#define BRECCIA_INSTANTIATE(Scalar, Real) template class PressureSystem<Scalar, Real>;
BRECCIA_FOR_PRECISIONS(BRECCIA_INSTANTIATE)

}  // namespace breccia
