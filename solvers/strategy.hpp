#pragma once

#include <breccia/solvers/krylov.hpp>
#include <breccia/solvers/result.hpp>
#include <breccia/solvers/reuse_policy.hpp>
#include <breccia/solvers/stages.hpp>
#include <memory>

namespace breccia {

/// What is behind Solver, in the solver's memory: it chooses a method and a preconditioner, and
/// when a solve fails it tries again, from the best iterate, with the next of
///
///   1. new coarse matrices, and then new grids, if they were made for earlier values;
///   2. the preconditioner in double, if it was in float, and BiCGStab, if multigrid had GMRES by its own choice;
///   3. ILU0, if multigrid was its own choice and will not get there;
///   4. factors in the matrix's own order, if it had chosen another;
///   5. GMRES, if BiCGStab was its own choice and broke down.
///
/// All attempts share the one limit on iterations.
template <class Scalar>
class Strategy {
 public:
  /// The problem must outlive it.
  Strategy(const Problem<Scalar>& problem, const Options& options);

  const Options& options() const { return chosen_; }
  const FactorPattern* factor_pattern() const { return factor_pattern_.get(); }
  int rebuilds() const { return rebuilds_; }
  std::vector<AmgLevel> hierarchy() const;

  /// Takes the tolerances and the limit on iterations from `options`.
  void set_criteria(const Options& options);
  /// Notes that the problem's values or wells have changed or, if `structural`, that it has gained or lost
  /// weights or a preconditioner.
  void outdate(bool structural) {
    outdated_ = true;
    discredited_ = discredited_ || structural;
  }
  void update();
  /// Whether an update has succeeded since then, as the calls below require.
  bool ready() const { return preconditioner_ != nullptr && !outdated_; }

  /// The guess before a solve, and the best iterate after it.
  const Vector<Scalar>& solution() const { return krylov_->solution(); }
  /// Fills in all of the result but its times. The callback gets the iteration and its residual.
  void solve(const Vector<const Scalar>& b, const std::function<bool(int, double)>& callback, Result& result);
  /// Sets `solution()` to M r, or to NaN if that fails.
  std::optional<Status> precondition(const Vector<const Scalar>& r);

 private:
  bool own_choice() const { return asked_.precond == Precond::automatic && !problem_.preconditioner; }
  void choose();
  void use_method(Method method);
  void use_ordering(Ordering ordering);
  void set_up(Reuse reuse);
  Reuse advice() const;
  bool may_be_stale() const;
  bool may_leave_gmres() const;
  bool reordered() const;
  int allowance(int done) const;
  bool escalate(const Result& result, const Convergence& attempt);
  void start_afresh();

  const Problem<Scalar>& problem_;
  Options asked_;
  Options chosen_;
  std::shared_ptr<const FactorPattern> factor_pattern_;
  std::unique_ptr<Preconditioner<Scalar>> preconditioner_;
  std::unique_ptr<Krylov<Scalar>> krylov_;
  Pressure pressure_;
  Setup setup_;
  ReusePolicy policy_;
  bool short_cycles_ = false;  // of the GMRES in krylov_
  bool gmres_failed_ = false;  // so the automatic choice is BiCGStab
  bool amg_failed_ = false;    // so the automatic choice is ILU0
  bool discredited_ = false;   // the last solve failed in a way that may have spoilt what is kept
  bool undecided_ = false;     // later values may yet show a pressure
  bool outdated_ = false;
  int rebuilds_ = 0;
  int updates_on_grids_ = 0;
  int applications_ = 0;  // by `precondition`, since the last update
};

}  // namespace breccia
