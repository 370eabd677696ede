#pragma once

#include <breccia/precond/csr.hpp>
#include <breccia/precond/interpolation.hpp>

namespace breccia {

/// The restriction R, which is the transpose of P, and the coarse matrix R A P. The patterns are
/// found once. Each value is summed in a fixed order, so the bits repeat. Calls are collective.
template <class Real>
class Galerkin {
 public:
  Galerkin(const ExecutionSpace& space, const Pattern& a, const Interpolation<Real>& p, CoarsePoints& points);

  /// The values that `update` needs as scratch.
  std::size_t scratch_size(const ExecutionSpace& space) const;
  void update(const ExecutionSpace& space, const Csr<Real>& a, const Interpolation<Real>& p, Real* scratch) const;

  /// Its columns are the rows of P that this rank holds.
  const Csr<Real>& restriction() const { return restriction_; }
  const Csr<Real>& coarse() const { return coarse_; }

 private:
  Csr<Real> restriction_;
  Pattern product_;  // of A P, on the rows of P that this rank holds
  Halo product_entries_;
  Csr<Real> coarse_;
};

}  // namespace breccia
