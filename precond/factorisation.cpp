// The storage of the factors, and the two triangular solves.
#include <breccia/core/dispatch.hpp>
#include <breccia/precond/block_array.hpp>
#include <breccia/precond/factorisation.hpp>
#include <utility>

namespace breccia {

namespace {

/// Forward, y_p = inv(D_p) (r_p - sum L_pq y_q). Backward, x_p = y_p - inv(D_p) sum U_pq x_q.
template <class Real, int B, Direction Way>
struct Substitution {
  static constexpr bool forward = Way == Direction::forward;
  static constexpr int ahead = forward ? stream_distance : -stream_distance;
  // A GPU thread loads several blocks before it waits for any of their unknowns.
  static constexpr int batch = !on_gpu ? 1 : B * B * sizeof(Real) <= 36 ? 4 : B * B * sizeof(Real) <= 72 ? 3 : 1;

  const int* offsets;
  const int* columns;
  BlockArray<Real, B> blocks;
  BlockArray<Real, B> inverse_pivots;
  Real* from;
  Real* to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int p) const {
    const Lanes<Real, B> given = Lanes<Real, B>::load_exactly(from + std::int64_t(p) * B);
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c)
      if (teams_can_wait) from[std::int64_t(p) * B + c] = pending<Real>();  // the other sweep's target
    prefetch<B * B>(inverse_pivots.address(p), ahead / 4);
    prefetch<1>(columns + offsets[p], ahead / 4);
    const Block<Real, B> inverse = inverse_pivots.load(p);
    Lanes<Real, B> sum{};
    if (forward) sum.add(given, Real(-1));

    // Entries are taken in the order in which their unknowns appear, and the short batch first.
    const int begin = offsets[p];
    const int length = offsets[p + 1] - begin;
    for (int done = length - divide_up(length, batch) * batch; done < length; done += batch) {
      Block<Real, B> a[batch];
      const Real* source[batch];
      BRECCIA_UNROLL
      for (int u = 0; u < batch; ++u) {
        const int n = batch > 1 ? larger(done + u, 0) : done;
        const int k = begin + (forward ? n : length - 1 - n);
        prefetch<B * B>(blocks.address(k), ahead);
        source[u] = to + std::int64_t(columns[k]) * B;
        a[u] = batch == 1 || done + u >= 0 ? blocks.load(k) : Block<Real, B>{};
      }
      Real x[batch][B];
      for (bool waiting = true; waiting;) {
        waiting = false;
        BRECCIA_UNROLL
        for (int e = 0; e < batch * B; ++e) {
          x[e / B][e % B] = batch == 1 || done + e / B >= 0 ? peek(source[e / B] + e % B) : Real(0);
          waiting |= is_pending(x[e / B][e % B]);
        }
      }
      BRECCIA_UNROLL
      for (int u = 0; u < batch; ++u) add_product(sum, a[u], x[u]);
    }

    Lanes<Real, B> result = forward ? Lanes<Real, B>{} : given;
    add_product(result, inverse, sum);
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) publish(to + std::int64_t(p) * B + c, result[c]);
  }
};

template <int B, Direction Way, class Real>
void substitute(const ExecutionSpace& space, const FactorPattern& pattern, const Vector<Real>& blocks,
                const Vector<Real>& inverse_pivots, const Vector<Real>& from, const Vector<Real>& to) {
  const bool forward = Way == Direction::forward;
  pattern.schedule.sweep<Way>(forward ? "breccia::lower_solve" : "breccia::upper_solve", space,
                              Substitution<Real, B, Way>{(forward ? pattern.lower : pattern.upper).data(),
                                                         pattern.columns.data(), BlockArray<Real, B>(blocks),
                                                         BlockArray<Real, B>(inverse_pivots), from.data(), to.data()});
}

}  // namespace

template <class Real>
Factorisation<Real>::Factorisation(const ExecutionSpace& space, std::shared_ptr<const FactorPattern> pattern,
                                   int block_size, Updates updates)
    : pattern_(std::move(pattern)),
      block_size_(block_size),
      updates_(updates),
      blocks_(allocate_blocks<Real>("factor_blocks", pattern_->columns.size(), block_size * block_size)),
      inverse_pivots_(allocate_blocks<Real>("inverse_pivots", pattern_->rows, block_size * block_size)),
      vector_(allocate<Real>("factor_vector", std::size_t(pattern_->rows) * block_size)),
      intermediate_(teams_can_wait ? filled(space, "factor_intermediate", vector_.size(), pending<Real>()) : vector_),
      failed_position_(allocate<int>("failed_position", 1)) {}

template <class Real>
void Factorisation<Real>::solve(const ExecutionSpace& space) const {
  with_block_size(block_size_, [&](auto size) {
    constexpr int b = decltype(size)::value;
    substitute<b, Direction::forward>(space, *pattern_, blocks_, inverse_pivots_, vector_, intermediate_);
    substitute<b, Direction::backward>(space, *pattern_, blocks_, inverse_pivots_, intermediate_, vector_);
  });
}

template class Factorisation<float>;
template class Factorisation<double>;

}  // namespace breccia
