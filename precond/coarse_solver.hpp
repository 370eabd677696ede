#pragma once

#include <breccia/core/operator.hpp>
#include <breccia/precond/csr.hpp>
#include <memory>

namespace breccia {

/// Coarsening stops at this many rows, which one GPU team can invert in its scratch memory.
inline constexpr int dense_rows = 64;

/// A solver for the last level of a hierarchy.
template <class Real>
class CoarseSolver {
 public:
  virtual ~CoarseSolver() = default;
  /// Takes in the current values of the matrix that it was made for.
  virtual void update(const ExecutionSpace& space) = 0;
  virtual void solve(const ExecutionSpace& space, const Vector<Real>& b, const Vector<Real>& x) = 0;
  /// Collective. The levels that stand in for that one, if any.
  virtual std::vector<AmgLevel> hierarchy() const { return {}; }
};

/// A pivoted dense inverse in the execution space, for at most `dense_rows` on one rank. An unknown that a
/// singular matrix leaves free is set to zero.
template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_dense_solver(const Csr<Real>& a);

/// UMFPACK on the host, on one rank. It gives zero if the matrix is singular.
template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_sparse_solver(const ExecutionSpace& space, const Csr<Real>& a);

}  // namespace breccia
