#include <algorithm>
#include <breccia/core/diagnosis.hpp>
#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/strategy.hpp>
#include <cmath>
#include <limits>
#include <utility>

namespace breccia {

namespace {

// A factorisation in float gets this many iterations, or half the limit, before one in double.
constexpr int float_patience = 200;
// An automatic choice is looked at again after this many iterations.
constexpr int cpr_patience = 100;
constexpr int ilu0_patience = 30;

// CPR that stalls below this residual has met rounding, which no other preconditioner would pass.
constexpr double rounding_floor = 1e-6;

constexpr int default_restart = 40;

bool uses_amg(Precond precond) { return precond == Precond::cpr || precond == Precond::amg; }

/// The costs are measured ones, in applications of CPR. New grids cost a GPU more, since it waits
/// for allocations.
ReusePolicy policy_for(const Options& options) {
  const double applications = options.method == Method::bicgstab ? 2 : 1;
  return ReusePolicy(4 / applications, (on_gpu ? 50 : 20) / applications);
}

template <class Scalar>
Options checked(Options options, const BlockMatrix<Scalar>& a) {
  options.validate();
  if (options.pressure_index >= a.block_size())
    fail("pressure_index is ", *options.pressure_index, ", but a block has the unknowns 0 to ", a.block_size() - 1);
  if (options.precond == Precond::amg && a.block_size() > 1)
    fail("amg is for scalar matrices, but the block size is ", a.block_size(), "; cpr applies it to the pressure");
  options.tolerance = options.tolerance.value_or(std::is_same_v<Scalar, float> ? 1e-3 : 1e-8);
  return options;
}

template <class Scalar>
std::shared_ptr<const FactorPattern> analyse(const BlockMatrix<Scalar>& a, const Options& options) {
  if (options.precond == Precond::none) return nullptr;
  const Indices& diagonal = a.diagonal_entries();  // which amg needs too
  if (options.precond == Precond::amg) return nullptr;
  const Elimination elimination = options.precond == Precond::jacobi      ? Elimination::diagonal
                                  : options.ordering == Ordering::natural ? Elimination::natural
                                                                          : Elimination::tuned;
  return std::make_shared<FactorPattern>(a.space(), a.pattern(), diagonal, elimination);
}

}  // namespace

template <class Scalar>
Strategy<Scalar>::Strategy(const BlockMatrix<Scalar>& a, const Options& options)
    : a_(a),
      asked_(checked(options, a)),
      chosen_(asked_),
      factor_pattern_(analyse(a, asked_)),
      policy_(policy_for(asked_)) {}

template <class Scalar>
Stages Strategy<Scalar>::choose_stages() {
  Stages stages;
  if (asked_.precond == Precond::automatic || uses_amg(asked_.precond)) {
    const Pressure pressure = find_pressure(a_, asked_.pressure_index);
    undecided_ = !pressure.evident;
    if (asked_.precond == Precond::automatic)
      chosen_.precond = pressure.elliptic && !cpr_failed_ ? Precond::cpr : Precond::ilu0;
    if (uses_amg(chosen_.precond)) stages.pressure = pressure;
    chosen_.pressure_index = stages.pressure ? pressure.index : asked_.pressure_index;
  }
  const bool ilu0 =
      chosen_.precond == Precond::cpr ? asked_.smoother == Smoother::ilu0 : chosen_.precond == Precond::ilu0;
  if (factor_pattern_) stages.factors = {factor_pattern_, ilu0 ? Updates::all : Updates::diagonal};
  return stages;
}

template <class Scalar>
void Strategy<Scalar>::use_method(Method method) {
  const bool short_cycles = !asked_.restart && uses_amg(chosen_.precond);
  if (krylov_ && method == chosen_.method && short_cycles == short_cycles_) return;
  auto next = method == Method::gmres ? make_gmres(a_, asked_.restart.value_or(default_restart), short_cycles)
                                      : make_bicgstab(a_);
  if (krylov_) Kokkos::deep_copy(a_.space(), next->solution(), krylov_->solution());
  krylov_ = std::move(next);
  chosen_.method = method;
  short_cycles_ = short_cycles;
}

template <class Scalar>
void Strategy<Scalar>::set_up(Reuse reuse) {
  // Held here meanwhile, so that an exception leaves none rather than half of one.
  std::unique_ptr<Preconditioner<Scalar>> preconditioner = std::move(preconditioner_);
  if (!preconditioner) {
    reuse = Reuse::nothing;
    const Stages stages = choose_stages();
    const Method usual = stages.pressure ? Method::gmres : Method::bicgstab;
    use_method(asked_.method == Method::automatic ? usual : asked_.method);
    // Many BiCGStab iterations amplify the rounding of a preconditioner in float; a few of GMRES do not.
    if (chosen_.precision == Precision::automatic)
      chosen_.precision = stages.pressure || std::is_same_v<Scalar, float> ? Precision::mixed : Precision::full;
    preconditioner = chosen_.precision == Precision::mixed ? make_preconditioner<Scalar, float>(a_, stages)
                                                           : make_preconditioner<Scalar, double>(a_, stages);
  }
  setup_ = preconditioner->update(reuse);
  preconditioner_ = std::move(preconditioner);
  policy_.updated(setup_.reused);
  if (setup_.reused == Reuse::nothing) ++rebuilds_;
}

template <class Scalar>
void Strategy<Scalar>::start_afresh() {
  preconditioner_.reset();
  set_up(Reuse::nothing);
}

template <class Scalar>
void Strategy<Scalar>::update() {
  bool afresh = std::exchange(discredited_, false);
  if (undecided_ && !afresh) {
    const Pressure pressure = find_pressure(a_, asked_.pressure_index);
    undecided_ = !pressure.evident;
    afresh = asked_.precond == Precond::automatic ? pressure.elliptic : pressure.evident;
  }
  if (!afresh) return set_up(policy_.advice());
  chosen_.precision = asked_.precision;
  cpr_failed_ = false;
  start_afresh();
}

template <class Scalar>
bool Strategy<Scalar>::may_be_stale() const {
  return setup_.reused != Reuse::nothing && uses_amg(chosen_.precond);
}

/// The iterations that the next attempt may take, after `done` in those before it.
template <class Scalar>
int Strategy<Scalar>::allowance(int done) const {
  if (setup_.singular_row) return 0;
  const int limit = asked_.max_iterations;
  const double tolerance = *chosen_.tolerance;
  double wanted = limit;
  if (may_be_stale()) {
    // Half the limit is kept for a fresh attempt, unless a normal solve needs more than the other half.
    wanted =
        std::min<double>(policy_.patience(tolerance), std::max(limit / 2.0, 1.25 * policy_.expected(tolerance)) - done);
  } else if (chosen_.precision == Precision::mixed) {
    // Multigrid that works gains a factor of e in one or two iterations.
    wanted = uses_amg(chosen_.precond) ? 20 - 3 * std::log(tolerance) : std::max(float_patience, limit / 2);
  } else if (asked_.precond == Precond::automatic && chosen_.precond == Precond::cpr) {
    wanted = cpr_patience;
  }
  return int(std::clamp<double>(wanted, 0, limit - done));
}

/// Prepares the attempt that follows a failed one, if there is any to make.
template <class Scalar>
bool Strategy<Scalar>::escalate(const Result& result, const Convergence& attempt) {
  const int left = asked_.max_iterations - result.iterations;
  const bool cut_short = result.status == Status::iteration_limit;
  if (left == 0) return false;
  if (setup_.reused == Reuse::coarse_levels && left > result.iterations) {
    set_up(Reuse::structure);
  } else if (may_be_stale() || (setup_.reused != Reuse::nothing && !cut_short)) {
    start_afresh();
  } else if (chosen_.precision == Precision::mixed) {
    chosen_.precision = Precision::full;
    start_afresh();
  } else if (asked_.precond == Precond::automatic && chosen_.precond == Precond::cpr) {
    if (!cut_short && attempt.residual < rounding_floor) return false;
    const double reduction = attempt.residual / attempt.initial_residual;
    cpr_failed_ =
        !cut_short || attempt.residual * std::pow(reduction, double(left) / attempt.iterations) > *chosen_.tolerance;
    if (cpr_failed_) start_afresh();
  } else if (result.status == Status::breakdown && asked_.method == Method::automatic &&
             chosen_.method != Method::gmres) {
    use_method(Method::gmres);
  } else {
    return false;
  }
  return true;
}

template <class Scalar>
void Strategy<Scalar>::solve(const Vector<const Scalar>& b, Result& result) {
  double initial_residual = 0;
  Convergence attempt;
  for (bool first = true; first || escalate(result, attempt); first = false) {
    attempt = krylov_->solve(*preconditioner_, b, *chosen_.tolerance, allowance(result.iterations));
    if (first) initial_residual = attempt.initial_residual;
    const bool blocked = setup_.singular_row && attempt.status == Status::iteration_limit;
    result.status = blocked ? Status::singular_block : attempt.status;
    result.relative_residual = attempt.residual;
    result.iterations += attempt.iterations;
    if (result.iterations > 0)
      result.convergence_rate = std::pow(attempt.residual / initial_residual, 1.0 / result.iterations);

    // A finite true residual proves the data finite. A zero b gave x = 0 without looking.
    const bool unproven = result.status != Status::converged || attempt.initial_residual == 0;
    if (first && unproven && blame_data(b, result)) break;
    if (result.status == Status::converged) {
      if (uses_amg(chosen_.precond)) policy_.solved(attempt.iterations, attempt.residual / attempt.initial_residual);
      const bool chose_ilu0 = asked_.precond == Precond::automatic && chosen_.precond == Precond::ilu0 && !cpr_failed_;
      undecided_ = undecided_ || (chose_ilu0 && result.iterations > ilu0_patience);
      return;
    }
  }
  if (result.status != Status::non_finite) blame_method(result);
  discredited_ = result.status != Status::iteration_limit || cpr_failed_ || may_be_stale();
}

template <class Scalar>
bool Strategy<Scalar>::blame_data(const Vector<const Scalar>& b, Result& result) const {
  const std::optional<std::int64_t> matrix_row = first_non_finite_row(a_);
  result.failed_row = matrix_row ? matrix_row : first_non_finite_row(a_, b.data());
  if (!result.failed_row) return false;
  result.status = Status::non_finite;
  result.relative_residual = std::numeric_limits<double>::quiet_NaN();
  result.message = text("block row ", *result.failed_row, " of the ", matrix_row ? "matrix" : "right-hand side",
                        " holds a NaN or an infinity");
  return true;
}

template <class Scalar>
void Strategy<Scalar>::blame_method(Result& result) const {
  if (result.status == Status::singular_block) {
    result.failed_row = setup_.singular_row;
    result.message = text("the pivot of block row ", *result.failed_row, " is singular in ", name(chosen_.precond));
  } else {
    result.message = text(name(chosen_.method), " with ", name(chosen_.precond),
                          result.status == Status::breakdown ? " stopped making progress" : " ran out of iterations",
                          " at a relative residual of ", result.relative_residual);
  }
}

#define BRECCIA_INSTANTIATE(Scalar) template class Strategy<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
