// With c_ik = -a_ik for the negative entries, the weights of a fine point i are in proportion to
//
//   sum_k c_ik q_kj,
//
// where row k of Q is the unit row for a coarse k, and otherwise shares k out over its strong coarse
// neighbours: q_kj = c_kj / (sum_j c_kj + max_l c_kl). The last term is the part that flows back to
// i. The weights are then scaled to sum to 1, less what the row's sink absorbs.
#include <breccia/core/small_block.hpp>
#include <breccia/precond/interpolation.hpp>

namespace breccia {

namespace {

// Coarse points that weigh less than this share of the heaviest are left out of the pattern.
constexpr double least_share = 0.1;

// The share below which no weight falls, and the size at which a zero coupling is ranked.
template <class Real>
constexpr Real least_weight = Real(1e-3);
template <class Real>
constexpr Real least_coupling = Real(1e-30);

/// row += factor other, in the columns that both have.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void add_matching(Slots<Real>& row, const Slots<int>& columns, Real factor,
                                              const Slots<Real> other, const Slots<int> other_columns) {
  BRECCIA_SIMD
  for (int s = 0; s < slots; ++s) {
    Real match = 0;
    BRECCIA_UNROLL
    for (int t = 0; t < slots; ++t) match = columns.at[s] == other_columns.at[t] ? other.at[t] : match;
    row.at[s] += factor * match;
  }
}

/// The `slots` heaviest of the items offered, heaviest first.
template <class Real>
struct Heaviest {
  Slots<int> items{{-1, -2, -3, -4}};
  Slots<Real> weights{};

  KOKKOS_FORCEINLINE_FUNCTION void offer(int item, Real weight) {
    BRECCIA_UNROLL
    for (int s = 0; s < slots; ++s)
      if (weight > weights.at[s]) {
        exchange(items.at[s], item);
        exchange(weights.at[s], weight);  // an empty slot has weight 0, and so displaces nothing
      }
  }
};

template <class Real>
void choose_direct(const ExecutionSpace& space, const Csr<Real>& matrix, const Splitting& splitting, int* direct) {
  const CsrRows<Real> a = matrix;
  const auto choose = KOKKOS_LAMBDA(int i) {
    Slots<int> columns{{larger(splitting.coarse_index(i), -1), -2, -3, -4}};
    if (splitting.coarse_index(i) == Splitting::fine) {
      Heaviest<Real> best;
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
        if (splitting.strong(k) != 0 && splitting.coarse_index(a.columns[k]) >= 0)
          best.offer(k, larger(-a.values[k], least_coupling<Real>));
      BRECCIA_UNROLL
      for (int s = 0; s < slots; ++s)
        if (const int k = best.items.at[s]; k >= 0) columns.at[s] = splitting.coarse_index(a.columns[k]);
    }
    slots_of(direct, i) = columns;
  };
  for_each("breccia::amg_choose_direct", space, matrix.pattern.rows, choose, matrix.pattern.mean_length());
}

template <class Real>
void weigh_direct(const ExecutionSpace& space, const Csr<Real>& matrix, const int* coarse_index, int* direct, Real* q) {
  const CsrRows<Real> a = matrix;
  const int rows = matrix.pattern.rows;
  const auto weigh = KOKKOS_LAMBDA(int i) {
    Slots<Real> row{{Real(coarse_index[i] >= 0 ? 1 : 0), 0, 0, 0}};
    if (coarse_index[i] == Splitting::fine) {
      const Slots<int> own = slots_of(direct, i);
      Real strongest = 0;
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        const Real coupling = larger(-a.values[k], Real(0));
        const int point = coarse_index[a.columns[k]];
        strongest = larger(strongest, coupling);
        BRECCIA_SIMD
        for (int s = 0; s < slots; ++s) row.at[s] += own.at[s] == point ? coupling : 0;
      }
      const Real total = strongest + row.at[0] + row.at[1] + row.at[2] + row.at[3];
      const Real share = total > 0 ? 1 / total : 0;
      for (Real& weight : row.at) weight *= share;
    }
    slots_of(q, i) = row;
  };
  for_each("breccia::amg_weigh_direct", space, rows, weigh, matrix.pattern.mean_length());
}

template <class Real>
void choose_columns(const ExecutionSpace& space, const Csr<Real>& matrix, const Splitting& splitting, int* direct,
                    Real* q, int* columns) {
  const CsrRows<Real> a = matrix;
  const auto choose = KOKKOS_LAMBDA(int i) {
    slots_of(columns, i) = slots_of(direct, i);
    if (splitting.coarse_index(i) != Splitting::fine) return;

    constexpr int capacity = 32;  // past which a newcomer displaces the lightest, if heavier
    int candidates[capacity];
    Real weights[capacity];
    int count = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
      for (int s = 0; s < slots && splitting.strong(k) != 0; ++s) {
        const int column = slots_of(direct, a.columns[k]).at[s];
        if (column < 0) break;
        const Real weight =
            larger(-a.values[k], least_coupling<Real>) * larger(slots_of(q, a.columns[k]).at[s], least_weight<Real>);
        int place = 0;
        while (place < count && candidates[place] != column) ++place;
        if (place < count) {
          weights[place] += weight;
          continue;
        }
        if (count < capacity) {
          ++count;
        } else {
          place = 0;
          for (int c = 1; c < capacity; ++c) place = weights[c] < weights[place] ? c : place;
          if (weights[place] >= weight) continue;
        }
        candidates[place] = column;
        weights[place] = weight;
      }

    Heaviest<Real> best;
    for (int c = 0; c < count; ++c) best.offer(candidates[c], weights[c]);
    BRECCIA_UNROLL
    for (int s = 1; s < slots; ++s)
      if (best.weights.at[s] < Real(least_share) * best.weights.at[0]) best.items.at[s] = -1 - s;
    slots_of(columns, i) = best.items;
  };
  for_each("breccia::amg_choose_columns", space, matrix.pattern.rows, choose, matrix.pattern.mean_length());
}

template <class Real>
void weigh_columns(const ExecutionSpace& space, const Csr<Real>& matrix, const int* coarse_index, int* direct, Real* q,
                   int* columns, Real* weights) {
  const CsrRows<Real> a = matrix;
  const int rows = matrix.pattern.rows;
  const auto weigh = KOKKOS_LAMBDA(int i) {
    Slots<Real> row{{Real(coarse_index[i] >= 0 ? 1 : 0), 0, 0, 0}};
    if (coarse_index[i] == Splitting::fine) {
      const Slots<int> own = slots_of(columns, i);
      Real flow = 0;
      Real sink = 0;  // the row sum, and the flow to isolated points
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        const int j = a.columns[k];
        const Real coupling = larger(-a.values[k], Real(0));
        const Real absorbed = coarse_index[j] == Splitting::isolated ? coupling : 0;
        sink += a.values[k] + absorbed;
        flow += coupling - absorbed;
        add_matching(row, own, coupling, slots_of(q, j), slots_of(direct, j));
      }
      // If the flow has turned to neighbours that share none of its coarse points, a point takes
      // their mean. Zero weights would pin it, and with it all that it is coupled to.
      Real total = 0;
      BRECCIA_UNROLL
      for (int s = 0; s < slots; ++s) total += row.at[s] += own.at[s] >= 0 ? least_weight<Real> * flow : 0;
      const Real scale = total > 0 ? flow / (flow + larger(sink, Real(0))) / total : 0;
      for (Real& weight : row.at) weight *= scale;
    }
    slots_of(weights, i) = row;
  };
  for_each("breccia::amg_weigh_columns", space, rows, weigh, matrix.pattern.mean_length());
}

}  // namespace

template <class Real>
Interpolation<Real>::Interpolation(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo,
                                   const Splitting& splitting, CoarsePoints& points)
    : halo_(halo),
      coarse_index_(splitting.coarse_index),
      direct_columns_(allocate<int>("amg_direct_columns", std::size_t(halo.extent()) * slots)),
      columns_(allocate<int>("amg_p_columns", direct_columns_.size())),
      weights_(allocate<Real>("amg_p_weights", direct_columns_.size())) {
  points.share(space, halo, coarse_index_.data(), 1);
  choose_direct(space, a, splitting, direct_columns_.data());
  points.share(space, halo, direct_columns_.data(), slots);

  Real* const q = weights_.data();
  weigh_direct(space, a, coarse_index_.data(), direct_columns_.data(), q);
  halo.update_ghosts(space, q, slots);
  choose_columns(space, a, splitting, direct_columns_.data(), q, columns_.data());

  rows_ = points.with_dependants(space, halo, columns_.data(), slots);
  grow(space, columns_, std::size_t(rows_.extent()) * slots);
  grow(space, weights_, columns_.size());
  points.share(space, rows_, columns_.data(), slots);
  empty_ = points.extent() == 0;
}

template <class Real>
void Interpolation<Real>::update(const ExecutionSpace& space, const Csr<Real>& a, Real* scratch) const {
  weigh_direct(space, a, coarse_index_.data(), direct_columns_.data(), scratch);
  halo_.update_ghosts(space, scratch, slots);
  weigh_columns(space, a, coarse_index_.data(), direct_columns_.data(), scratch, columns_.data(), weights_.data());
  rows_.update_ghosts(space, weights_.data(), slots);
}

template <class Real>
void Interpolation<Real>::prolong(const ExecutionSpace& space, const Real* coarse_x, Real* x) const {
  if (empty_) return;
  int* const columns = columns_.data();
  Real* const weights = weights_.data();
  const auto add = KOKKOS_LAMBDA(int i) {
    const Slots<int> from = slots_of(columns, i);
    const Slots<Real> weight = slots_of(weights, i);
    Real sum = x[i];
    BRECCIA_UNROLL
    for (int s = 0; s < slots; ++s) sum += weight.at[s] * coarse_x[larger(from.at[s], 0)];
    x[i] = sum;
  };
  for_each("breccia::amg_prolong", space, halo_.owned(), add, slots);
}

template class Interpolation<float>;
template class Interpolation<double>;

}  // namespace breccia
