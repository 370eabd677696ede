// The numerical phase of Factorisation.
#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/precond/block_array.hpp>
#include <breccia/precond/factorisation.hpp>

namespace breccia {

namespace {

/// The off-diagonal blocks that the elimination of a lower entry changes.
struct Overlap {
  const int* lower;
  const int* upper;
  const int* columns;

  /// For the entry k = (p, q), calls `visit(changed, used)` with each pair of entries (p, j) and
  /// (q, j) where j > q. It walks the shorter run, so that a dense row costs no more than its length.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int p, int k, const Visit& visit) const {
    const int used = upper[columns[k]];
    const int used_end = upper[columns[k] + 1];
    for (int side = 0; side < 2; ++side) {
      const int own = side == 0 ? k + 1 : upper[p];
      const int own_end = side == 0 ? lower[p + 1] : upper[p + 1];
      const bool walk_used = used_end - used < own_end - own;
      for (int m = walk_used ? used : own; m < (walk_used ? used_end : own_end); ++m) {
        const int match = find_sorted(columns, walk_used ? own : used, walk_used ? own_end : used_end, columns[m]);
        if (match >= 0) visit(walk_used ? match : m, walk_used ? m : match);
      }
    }
  }
};

/// Rounds the scaled blocks of A into the factors' storage.
template <class Scalar, class Real, int B>
struct Load {
  const Scalar* values;
  double scale;
  const int* sources;
  BlockArray<Real, B> blocks;

  /// Prefetches the block of A at `list[k]`, if the list is that long. The order of elimination need
  /// not be that of A.
  KOKKOS_FORCEINLINE_FUNCTION void expect(const int* list, std::int64_t k, std::int64_t length) const {
    if (!on_gpu && k < length) prefetch_at<B * B>(values + std::int64_t(list[k]) * B * B);
  }

  /// Block `entry` of A, by columns.
  KOKKOS_FORCEINLINE_FUNCTION SmallVector<Real, B * B> read(std::int64_t entry) const {
    SmallVector<Real, B * B> block{};
    BRECCIA_UNROLL
    for (int e = 0; e < B * B; ++e) block[e] = Real(scale * values[(entry * B + e % B) * B + e / B]);
    return block;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int k) const {
    expect(sources, k + 48, blocks.count);
    const auto block = read(sources[k]);
    BRECCIA_UNROLL
    for (int e = 0; e < B * B; ++e) *blocks.address(k, e % B, e / B) = block[e];
  }
};

/// Eliminates the lower entries of one row, and inverts its pivot. A CPU loads the row first, and so
/// reads A once; a GPU has loaded all rows in a kernel of their own.
template <class Scalar, class Real, int B>
struct Eliminate : Load<Scalar, Real, B> {
  using Matrix = Block<Real, B>;
  using Load<Scalar, Real, B>::blocks;

  Overlap pattern;
  const int* mirrors;
  const int* diagonal_sources;
  const std::uint8_t* triangles;  // null for DILU
  BlockArray<Real, B> inverse_pivots;
  int* failed_position;

  KOKKOS_FORCEINLINE_FUNCTION Matrix await_pivot(int q) const {
    if (!teams_can_wait) return inverse_pivots.load(q);
    Matrix inverse;
    for (bool waiting = true; waiting;) {
      waiting = false;
      BRECCIA_UNROLL
      for (int e = 0; e < B * B; ++e) {
        inverse.set(e % B, e / B, peek(inverse_pivots.address(q, e % B, e / B)));
        waiting |= is_pending(inverse(e % B, e / B));
      }
    }
    return inverse;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int p) const {
    const bool update_all = triangles != nullptr;
    if (!on_gpu) {
      const Load<Scalar, Real, B>& load = *this;
      for (int k = pattern.lower[p]; k < pattern.lower[p + 1]; ++k) load(k);
      for (int k = pattern.upper[p]; k < pattern.upper[p + 1]; ++k) load(k);
    }
    this->expect(diagonal_sources, p + 16, inverse_pivots.count);
    const auto diagonal = this->read(diagonal_sources[p]);
    Matrix pivot;
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) pivot.columns[c] = Lanes<Real, B>::load_exactly(&diagonal[c * B]);

    for (int k = pattern.lower[p]; k < pattern.lower[p + 1]; ++k) {
      const int q = pattern.columns[k];
      const int mirror = mirrors[k];
      const Matrix left = blocks.load(k);
      Matrix right = mirror >= 0 && !update_all ? blocks.load(mirror) : Matrix{};
      Matrix multiplier{};
      add_product(multiplier, left, await_pivot(q));
      if (update_all) {
        if (teams_can_wait) Kokkos::memory_fence();  // row q changed its upper blocks before publishing
        if (mirror >= 0) right = blocks.load(mirror);
        if (triangles[k] != 0)
          pattern.for_each(p, k, [&](int changed, int used) {
            Matrix block = blocks.load(changed);
            add_product(block, multiplier, blocks.load(used));
            blocks.store(changed, block);
          });
      }
      add_product(pivot, multiplier, right);
    }

    Matrix inverse;
    if (!invert(pivot, inverse)) {
      inverse = Matrix{};  // so that later rows are judged on their own
      Kokkos::atomic_fetch_min(failed_position, p);
    }
    if (teams_can_wait && update_all) Kokkos::memory_fence();
    BRECCIA_UNROLL
    for (int e = 0; e < B * B; ++e) publish(inverse_pivots.address(p, e % B, e / B), -inverse(e % B, e / B));
  }
};

Vector<std::uint8_t> find_triangles(const ExecutionSpace& space, const FactorPattern& factor, const Overlap& pattern) {
  auto triangles = allocate<std::uint8_t>("factor_triangles", factor.mirrors.size());
  for_each(
      "breccia::find_triangles", space, factor.rows, KOKKOS_LAMBDA(int p) {
        for (int k = pattern.lower[p]; k < pattern.lower[p + 1]; ++k) {
          triangles(k) = 0;
          pattern.for_each(p, k, [&](int /*changed*/, int /*used*/) { triangles(k) = 1; });
        }
      });
  return triangles;
}

}  // namespace

template <class Real>
template <class Scalar>
std::optional<std::int64_t> Factorisation<Real>::update(const BlockMatrix<Scalar>& a, double scale) {
  const ExecutionSpace& space = a.space();
  const FactorPattern& pattern = *pattern_;
  const Overlap overlap{pattern.lower.data(), pattern.upper.data(), pattern.columns.data()};
  if (updates_ == Updates::all && triangles_.size() < pattern.mirrors.size())
    triangles_ = find_triangles(space, pattern, overlap);
  fill(space, failed_position_, pattern.rows);
  if (teams_can_wait) fill(space, inverse_pivots_, pending<Real>());
  with_block_size(block_size_, [&](auto size) {
    constexpr int b = decltype(size)::value;
    const Load<Scalar, Real, b> load{a.values().data(), scale, pattern.sources.data(), BlockArray<Real, b>(blocks_)};
    if (on_gpu) for_each("breccia::load_factors", space, int(pattern.columns.size()), load);
    pattern.schedule.template sweep<Direction::forward>(
        "breccia::factorise", space,
        Eliminate<Scalar, Real, b>{load, overlap, pattern.mirrors.data(), pattern.diagonal_sources.data(),
                                   triangles_.data(), BlockArray<Real, b>(inverse_pivots_), failed_position_.data()});
  });

  std::optional<std::int64_t> row;
  if (const int position = read_one(space, failed_position_, 0); position < pattern.rows) {
    const std::vector<int> positions = to_host(space, pattern.positions);
    row = a.halo().first_global_row() + (std::find(positions.begin(), positions.end(), position) - positions.begin());
  }
  return a.halo().communicator()->lowest(row);
}

#define BRECCIA_INSTANTIATE(Scalar, Real) \
  template std::optional<std::int64_t> Factorisation<Real>::update(const BlockMatrix<Scalar>&, double);
BRECCIA_FOR_PRECISIONS(BRECCIA_INSTANTIATE)

}  // namespace breccia
