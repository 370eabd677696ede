#pragma once

#include <breccia/core/operator.hpp>

namespace breccia {

/// Decides how much of an AMG hierarchy to keep: a part is renewed once keeping it has cost more
/// iterations than renewing it would. An iteration here is one application of the preconditioner. It reads no
/// clock, so runs repeat.
class ReusePolicy {
 public:
  /// The costs of new coarse matrices and of new grids, in iterations.
  ReusePolicy(double refresh_cost, double rebuild_cost) : refresh_cost_(refresh_cost), rebuild_cost_(rebuild_cost) {}

  /// What the next update should keep.
  Reuse advice() const;
  /// Notes what an update did keep.
  void updated(Reuse reused);
  /// Notes a solve, after that update, whose iterations multiplied the residual by `reduction`.
  void solved(int iterations, double reduction);
  /// The iterations that a solve to `tolerance` should take; 0 if there is nothing to go by.
  double expected(double tolerance) const;
  /// The iterations after which a solve to `tolerance` had better keep less, and go on.
  int patience(double tolerance) const;

 private:
  /// Iterations for each e-fold fall of the residual, over some solves.
  struct Pace {
    double iterations = 0;
    double folds = 0;
    double expected(double wanted_folds) const { return folds > 0 ? iterations * wanted_folds / folds : 0; }
  };

  double refresh_cost_;
  double rebuild_cost_;
  Reuse reused_ = Reuse::nothing;
  int solves_ = 0;     // on these grids
  Pace new_grids_;     // over their first solves
  Pace new_matrices_;  // over the latest solves on new coarse matrices
  double lost_to_grids_ = 0;
  double lost_to_matrices_ = 0;
};

}  // namespace breccia
