#pragma once

#include <breccia/core/halo.hpp>
#include <breccia/precond/coarse_points.hpp>
#include <breccia/precond/coarsening.hpp>
#include <breccia/precond/csr.hpp>

namespace breccia {

/// The most coarse points that a point interpolates from.
inline constexpr int slots = 4;

/// The slots of one row, which a GPU loads in one go. Unused ones come last, with weight 0 and
/// column -1 - slot.
template <class T>
struct alignas(16) Slots {
  T at[slots];
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Slots<T>& slots_of(T* data, int row) {
  return reinterpret_cast<Slots<T>*>(data)[row];
}

/// The prolongation P, a matrix of `slots` entries a row. A fine point takes its value from coarse
/// points up to two strong couplings away: a truncated form of extended+i interpolation. The
/// pattern is chosen once, and the weights follow the matrix.
template <class Real>
class Interpolation {
 public:
  /// Collective. Chooses the pattern; `update` must follow.
  Interpolation(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, const Splitting& splitting,
                CoarsePoints& points);

  /// Collective. Computes the weights for A's values. `scratch` holds `slots` values for each row and ghost.
  void update(const ExecutionSpace& space, const Csr<Real>& a, Real* scratch) const;

  /// The rows of P that this rank holds: those of A's rows and ghosts, and then of any other point
  /// that interpolates from one of this rank's.
  const Halo& rows() const { return rows_; }
  const Indices& columns() const { return columns_; }
  const Vector<Real>& weights() const { return weights_; }

  /// x += P coarse_x, whose ghosts must be current.
  void prolong(const ExecutionSpace& space, const Real* coarse_x, Real* x) const;

 private:
  Halo halo_;
  Indices coarse_index_;
  Indices direct_columns_;  // each row's strongest coarse neighbours
  Indices columns_;
  Vector<Real> weights_;
  Halo rows_;
  bool empty_ = false;  // this rank knows of no coarse point
};

}  // namespace breccia
