#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/precond/preconditioners.hpp>
#include <breccia/solvers/krylov.hpp>
#include <breccia/solvers/options.hpp>
#include <breccia/solvers/result.hpp>
#include <breccia/solvers/reuse_policy.hpp>
#include <memory>

namespace breccia {

/// What is behind Solver, in the solver's memory: it chooses a method and a preconditioner, and
/// when a solve fails it tries again, from the best iterate, with the next of
///
///   1. new coarse matrices, and then new grids, if they were made for earlier values;
///   2. the preconditioner in double, if it was in float;
///   3. ILU0, if CPR was its own choice and will not get there;
///   4. GMRES, if BiCGStab was its own choice and broke down.
///
/// All attempts share the one limit on iterations.
template <class Scalar>
class Strategy {
 public:
  Strategy(const BlockMatrix<Scalar>& a, const Options& options);
  Strategy(const Strategy&) = delete;  // the method refers to a_
  Strategy& operator=(const Strategy&) = delete;

  const BlockMatrix<Scalar>& matrix() const { return a_; }
  const Options& options() const { return chosen_; }
  int rebuilds() const { return rebuilds_; }

  void update();
  /// Whether an update has succeeded, as the two calls below require.
  bool ready() const { return preconditioner_ != nullptr; }
  /// The guess before a solve, and the best iterate after it.
  const Vector<Scalar>& solution() const { return krylov_->solution(); }
  /// Fills in all of the result but its times.
  void solve(const Vector<const Scalar>& b, Result& result);

 private:
  Stages choose_stages();
  void use_method(Method method);
  void set_up(Reuse reuse);
  bool may_be_stale() const;
  int allowance(int done) const;
  bool escalate(const Result& result, const Convergence& attempt);
  void start_afresh();
  bool blame_data(const Vector<const Scalar>& b, Result& result) const;
  void blame_method(Result& result) const;

  BlockMatrix<Scalar> a_;
  Options asked_;
  Options chosen_;
  std::shared_ptr<const FactorPattern> factor_pattern_;
  std::unique_ptr<Preconditioner<Scalar>> preconditioner_;
  std::unique_ptr<Krylov<Scalar>> krylov_;
  Setup setup_;
  ReusePolicy policy_;
  bool short_cycles_ = false;  // of the GMRES in krylov_
  bool cpr_failed_ = false;    // so the automatic choice is ILU0
  bool discredited_ = false;   // the last solve failed in a way that may have spoilt what is kept
  bool undecided_ = false;     // later values may yet show a pressure
  int rebuilds_ = 0;
};

}  // namespace breccia
