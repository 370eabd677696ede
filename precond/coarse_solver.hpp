#pragma once

#include <breccia/core/halo.hpp>
#include <breccia/precond/csr.hpp>
#include <memory>

namespace breccia {

/// Coarsening stops at this many rows over all ranks, which one GPU team can invert in its scratch
/// memory.
inline constexpr int dense_rows = 64;

/// A direct solver for the last level of a hierarchy. Calls are collective.
template <class Real>
class CoarseSolver {
 public:
  virtual ~CoarseSolver() = default;
  /// Takes in the current values of the matrix that it was made for.
  virtual void update(const ExecutionSpace& space) = 0;
  virtual void solve(const ExecutionSpace& space, const Vector<Real>& b, const Vector<Real>& x) = 0;
};

/// A pivoted dense inverse in the execution space, for at most `dense_rows`. An unknown that a
/// singular matrix leaves free is set to zero.
template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_dense_solver(const ExecutionSpace& space, const Csr<Real>& a,
                                                      const Halo& halo);

/// UMFPACK on the host, on each rank's own rows and columns. It gives zero if they are singular.
template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_sparse_solver(const ExecutionSpace& space, const Csr<Real>& a);

}  // namespace breccia
