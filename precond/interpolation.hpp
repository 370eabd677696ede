#pragma once

#include <breccia/core/halo.hpp>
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
/// points of its own rank, up to two strong couplings away: a truncated form of extended+i
/// interpolation (De Sterck, Falgout, Nolting and Yang, 2008). The pattern is chosen once, and the
/// weights follow the matrix.
template <class Real>
class Interpolation {
 public:
  /// Collective. Chooses the pattern; `update` must follow.
  Interpolation(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, Splitting splitting);

  /// Collective. Computes the weights for A's values. `scratch` holds `slots` values a row.
  void update(const ExecutionSpace& space, const Csr<Real>& a, Real* scratch) const;

  /// The rows of the next level.
  const Halo& coarse_halo() const { return coarse_halo_; }
  /// The rows of P, those of ghosts included. Columns are numbered as in `coarse_halo`.
  const Indices& columns() const { return columns_; }
  const Vector<Real>& weights() const { return weights_; }

  /// x += P coarse_x
  void prolong(const ExecutionSpace& space, const Real* coarse_x, Real* x) const;

 private:
  Halo halo_;
  Splitting splitting_;
  Indices direct_columns_;  // each row's strongest coarse neighbours
  Indices columns_;
  Vector<Real> weights_;
  Halo coarse_halo_;
};

}  // namespace breccia
