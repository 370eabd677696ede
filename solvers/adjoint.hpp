#pragma once

#include <breccia/core/redistribution.hpp>
#include <breccia/solvers/problem.hpp>

namespace breccia {

/// The transpose of a problem, stored apart so that it is solved as fast. Calls are collective.
template <class Scalar>
class Adjoint {
 public:
  /// The original must outlive it.
  explicit Adjoint(const Problem<Scalar>& original);

  /// Takes in the current values of the original's matrices.
  void refresh_values() const;
  void refresh_wells();

 private:
  Transposition first_;
  std::optional<Transposition> second_;

 public:
  Problem<Scalar> problem;
};

}  // namespace breccia
