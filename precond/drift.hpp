#pragma once

#include <breccia/core/operator.hpp>
#include <breccia/core/reducer.hpp>
#include <breccia/precond/csr.hpp>

namespace breccia {

/// Watches how far a matrix has moved from the values that a hierarchy was made for, so that one
/// that is plainly out of date is renewed before a solve pays for it.
template <class Real>
class Drift {
 public:
  /// Shares A's values, and takes the current ones as those of the grids and the coarse matrices.
  /// The last `hubs` rows each count for many, as a well does.
  Drift(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, int hubs);

  /// Collective. The most that suits A's current values.
  Reuse advice() const;
  /// Notes that the coarse matrices now follow the current values.
  void refreshed(const ExecutionSpace& space) const;

 private:
  Csr<Real> a_;
  int first_hub_;
  double global_rows_;
  Reducer reducer_;
  // A row's size is the sum of its magnitudes, which is how the matrix acts on rough errors. Its
  // plain sum is how it acts on smooth ones.
  Vector<Real> built_sizes_, sizes_, sums_;
};

}  // namespace breccia
