#pragma once

#include <breccia/solvers/batched/batch.hpp>
#include <cstdint>

namespace breccia::batched {

/// LU with scaled partial pivoting, for each system of a batch. The caller's matrices are never
/// changed, and x may be b. A system's result does not depend on the other systems.
///
/// A system's status is `converged` if all went well; `singular_block` if a pivot is zero, or lost to
/// rounding or underflow; and `non_finite` if a row's 1-norm, b or x is not finite. A failed system's x is NaN.
template <class Scalar>
class Lu : public Batch<Scalar> {
 public:
  explicit Lu(const Shape& shape, const ExecutionSpace& space = {});

  /// Factors the matrices into the solver's own memory, which the first call allocates.
  void factor(Span<const Scalar> matrices);
  /// Solves with the factors. Throws if there are none.
  void solve(Span<const Scalar> b, Span<Scalar> x);
  /// Both at once, for matrices that are used once. It leaves the solver without factors, and for
  /// small systems never writes them to memory.
  void factor_and_solve(Span<const Scalar> matrices, Span<const Scalar> b, Span<Scalar> x);

 private:
  void run(const char* label, const Scalar* matrices, const Scalar* b, Scalar* x);

  bool factored_ = false;
  Vector<Scalar> factors_;
  Vector<std::uint8_t> pivot_rows_;
  Vector<Status> factor_status_;
};

}  // namespace breccia::batched
