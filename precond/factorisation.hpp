#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/precond/factor_pattern.hpp>
#include <memory>
#include <optional>

namespace breccia {

/// What elimination may change. Without triangles in the graph, as on a 7-point grid, they agree.
enum class Updates {
  diagonal,  ///< DILU: only the diagonal blocks.
  all,       ///< ILU0: every block of the pattern.
};

/// Incomplete block factors (D + L) inv(D) (D + U), stored in Real. On a pattern with no couplings
/// they are block Jacobi.
template <class Real>
class Factorisation {
 public:
  Factorisation(const ExecutionSpace& space, std::shared_ptr<const FactorPattern> pattern, int block_size,
                Updates updates);

  /// Factorises `scale` A. Collective; returns the first global row whose pivot has no inverse.
  template <class Scalar>
  std::optional<std::int64_t> update(const BlockMatrix<Scalar>& a, double scale);

  /// Memory that `update` overwrites without reading, and so is free for others just before it.
  const Vector<Real>& storage() const { return blocks_; }

  /// The vector that `solve` works on in place. Row i of the matrix is at `positions()(i)`.
  const Vector<Real>& vector() const { return vector_; }
  const Indices& positions() const { return pattern_->positions; }
  void solve(const ExecutionSpace& space) const;

 private:
  std::shared_ptr<const FactorPattern> pattern_;
  int block_size_;
  Updates updates_;
  Vector<Real> blocks_;
  Vector<Real> inverse_pivots_;  // negated, so that every product is added
  Vector<Real> vector_;
  Vector<Real> intermediate_;  // between the sweeps; where teams wait, pending between solves
  Indices failed_position_;
  Vector<std::uint8_t> triangles_;  // for ILU0, whether each lower entry updates more than the pivot
};

}  // namespace breccia
