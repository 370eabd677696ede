#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/block_matrix.hpp>
#include <breccia/solvers/options.hpp>
#include <breccia/solvers/result.hpp>
#include <memory>

namespace breccia {

template <class Scalar>
class Strategy;

/// Solves A x = b for a sequence of values on one pattern. It shares A's values and never changes
/// them. Calls are collective, and ordered on A's execution space. Bad input throws Error and
/// leaves the solver usable; numerical failure is a Status.
template <class Scalar>
class Solver {
 public:
  /// Checks the options and analyses the pattern. A's values are not read.
  explicit Solver(const BlockMatrix<Scalar>& matrix, const Options& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Brings the preconditioner up to A's current values. A fault in them is reported by `solve`.
  void update();

  /// `x` holds a guess on entry, which is dropped if it is worse than zero, and the solution on
  /// return; after a failure, the best iterate. Both arrays have `A.size()` entries, on the host or
  /// the device. The first call runs `update` if the caller has not.
  Result solve(Span<const Scalar> rhs, Span<Scalar> x);

  /// The options in force. What was left open is filled in once an update has seen the values.
  const Options& options() const;
  double analyse_seconds() const { return analyse_seconds_; }
  /// How many times the preconditioner was derived from nothing, the first time included.
  int rebuilds() const;

 private:
  std::unique_ptr<Strategy<Scalar>> strategy_;
  Vector<Scalar> rhs_;  // for one that is not in the solver's memory
  double analyse_seconds_ = 0;
  double update_seconds_ = 0;
};

}  // namespace breccia
