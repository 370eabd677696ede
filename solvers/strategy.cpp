#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/blame.hpp>
#include <breccia/solvers/strategy.hpp>
#include <cmath>
#include <utility>

namespace breccia {

namespace {

// A factorisation in float gets this many iterations, or half the limit, before one in double.
constexpr int float_patience = 200;
// An automatic choice is looked at again after this many iterations.
constexpr int amg_patience = 100;
constexpr int ilu0_patience = 30;

// A solve that stalls below this residual has met rounding, which no other preconditioner would pass.
constexpr double rounding_floor = 1e-6;

constexpr int default_restart = 40;

// As measured, in applications of CPR. New grids cost a GPU more, since it waits for allocations.
constexpr double refresh_cost = 4;
constexpr double rebuild_cost = on_gpu ? 50 : 20;

int applications_per_iteration(const Options& options) { return options.method == Method::bicgstab ? 2 : 1; }

template <class Scalar>
Options checked(Options options, const System<Scalar>& system) {
  system.halo().communicator()->together([&] { options.validate(system.block_size()); });
  options.tolerance = options.tolerance.value_or(std::is_same_v<Scalar, float> ? 1e-3 : 1e-8);
  if (options.method == Method::direct) {
    options.precond = Precond::none;
    options.precision = Precision::full;
  }
  return options;
}

}  // namespace

template <class Scalar>
Strategy<Scalar>::Strategy(const Problem<Scalar>& problem, const Options& options)
    : problem_(problem),
      asked_(checked(options, problem.system)),
      chosen_(asked_),
      factor_pattern_(analyse(problem, asked_)),
      policy_(refresh_cost, rebuild_cost) {}

template <class Scalar>
std::vector<AmgLevel> Strategy<Scalar>::hierarchy() const {
  return preconditioner_ ? preconditioner_->hierarchy() : std::vector<AmgLevel>();
}

template <class Scalar>
void Strategy<Scalar>::set_criteria(const Options& options) {
  for (Options* own : {&asked_, &chosen_}) {
    own->tolerance = options.tolerance;
    own->absolute_tolerance = options.absolute_tolerance;
    own->max_iterations = options.max_iterations;
  }
}

template <class Scalar>
void Strategy<Scalar>::choose() {
  const BlockMatrix<Scalar>& a = problem_.given().system.matrix;
  chosen_.precond = problem_.preconditioner ? Precond::none : asked_.precond;
  undecided_ = false;
  if (own_choice() || uses_amg(chosen_.precond)) {
    pressure_ = find_pressure(a, asked_.pressure_index);
    undecided_ = !pressure_.evident;
  }
  if (own_choice()) {
    const Precond multigrid = asked_.method != Method::cg ? Precond::cpr
                              : a.block_size() == 1       ? Precond::amg
                                                          : Precond::ilu0;
    chosen_.precond = pressure_.elliptic && !amg_failed_ ? multigrid : Precond::ilu0;
  }
  const bool multigrid = uses_amg(chosen_.precond);
  chosen_.pressure_index = multigrid ? pressure_.index : asked_.pressure_index;
  // GMRES stalls where the equations' units are far apart, as those of a transpose are: they are the unknowns'.
  // But only it allows a preconditioner to vary, as the caller's may.
  const bool gmres = problem_.preconditioner || (multigrid && problem_.original == nullptr && !gmres_failed_);
  use_method(asked_.method != Method::automatic ? asked_.method : gmres ? Method::gmres : Method::bicgstab);
  // Many iterations amplify the rounding of a preconditioner in float; the few that multigrid needs do not.
  if (chosen_.precision == Precision::automatic)
    chosen_.precision = multigrid || std::is_same_v<Scalar, float> ? Precision::mixed : Precision::full;
  if (problem_.preconditioner) chosen_.precision = Precision::full;
}

template <class Scalar>
void Strategy<Scalar>::use_method(Method method) {
  const System<Scalar>& a = problem_.system;
  const bool short_cycles = !asked_.restart && uses_amg(chosen_.precond);
  if (krylov_ && method == chosen_.method && short_cycles == short_cycles_) return;
  auto next = method == Method::bicgstab ? make_bicgstab(a)
              : method == Method::cg     ? make_cg(a)
                                         : make_gmres(a, asked_.restart.value_or(default_restart), short_cycles);
  if (krylov_) Kokkos::deep_copy(a.space(), next->solution(), krylov_->solution());
  krylov_ = std::move(next);
  chosen_.method = method;
  short_cycles_ = short_cycles;
}

template <class Scalar>
void Strategy<Scalar>::use_ordering(Ordering ordering) {
  if (ordering == chosen_.ordering) return;
  Options options = asked_;
  options.ordering = ordering;
  preconditioner_.reset();
  factor_pattern_ = analyse(problem_, options);
  chosen_.ordering = ordering;
}

template <class Scalar>
void Strategy<Scalar>::set_up(Reuse reuse) {
  // Held here meanwhile, so that an exception leaves none rather than half of one.
  std::unique_ptr<Preconditioner<Scalar>> preconditioner = std::move(preconditioner_);
  if (!preconditioner) {
    reuse = Reuse::nothing;
    choose();
    preconditioner = make_stages(problem_, chosen_, factor_pattern_, pressure_);
  }
  setup_ = preconditioner->update(reuse);
  preconditioner_ = std::move(preconditioner);
  outdated_ = false;
  policy_.updated(setup_.reused);
  if (setup_.reused != Reuse::nothing) return;
  ++rebuilds_;
  updates_on_grids_ = 1;
}

template <class Scalar>
void Strategy<Scalar>::start_afresh() {
  preconditioner_.reset();
  set_up(Reuse::nothing);
}

template <class Scalar>
Reuse Strategy<Scalar>::advice() const {
  if (asked_.reuse == Keep::nothing || (asked_.rebuild_interval && updates_on_grids_ > *asked_.rebuild_interval))
    return Reuse::nothing;
  if (asked_.reuse == Keep::automatic) return policy_.advice();
  return asked_.reuse == Keep::grids ? Reuse::structure : Reuse::coarse_levels;
}

template <class Scalar>
void Strategy<Scalar>::update() {
  // The caller's own method is taken to aim at the tolerance.
  if (uses_amg(chosen_.precond)) policy_.solved(applications_, *chosen_.tolerance);
  applications_ = 0;
  updates_on_grids_ += asked_.rebuild_interval ? 1 : 0;
  bool afresh = std::exchange(discredited_, false);
  if (undecided_ && !afresh) {
    const Pressure pressure = find_pressure(problem_.given().system.matrix, asked_.pressure_index);
    undecided_ = !pressure.evident;
    afresh = own_choice() ? pressure.elliptic : pressure.evident;
  }
  if (!afresh) return set_up(advice());
  chosen_.precision = asked_.precision;
  gmres_failed_ = amg_failed_ = false;
  use_ordering(asked_.ordering);
  start_afresh();
}

template <class Scalar>
bool Strategy<Scalar>::may_be_stale() const {
  return setup_.reused != Reuse::nothing && uses_amg(chosen_.precond);
}

template <class Scalar>
bool Strategy<Scalar>::may_leave_gmres() const {
  return asked_.method == Method::automatic && !asked_.restart && chosen_.method == Method::gmres &&
         uses_amg(chosen_.precond) && !gmres_failed_;
}

/// Whether the factors of some rank are, by its own choice, not those of the matrix's order.
template <class Scalar>
bool Strategy<Scalar>::reordered() const {
  if (chosen_.ordering != Ordering::automatic || !factor_pattern_ || problem_.preconditioner) return false;
  return problem_.system.halo().communicator()->any(factor_pattern_->schedule.stages() > 1);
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
    const double applications = applications_per_iteration(chosen_);
    wanted = std::max(limit / 2.0, 1.25 * policy_.expected(tolerance) / applications) - done;
    if (asked_.reuse == Keep::automatic) wanted = std::min(wanted, policy_.patience(tolerance) / applications);
  } else if (chosen_.precision == Precision::mixed || may_leave_gmres()) {
    // Multigrid that works gains a factor of e in one or two iterations.
    wanted = uses_amg(chosen_.precond) ? 20 - 3 * std::log(tolerance) : std::max(float_patience, limit / 2);
  } else if (own_choice() && uses_amg(chosen_.precond)) {
    wanted = amg_patience;
  }
  return int(std::clamp<double>(wanted, 0, limit - done));
}

/// Prepares the attempt that follows a failed one, if there is any to make.
template <class Scalar>
bool Strategy<Scalar>::escalate(const Result& result, const Convergence& attempt) {
  const int left = asked_.max_iterations - result.iterations;
  const bool cut_short = result.status == Status::iteration_limit;
  const bool met_rounding = result.status == Status::breakdown && attempt.residual < rounding_floor;
  if (left == 0 || result.status == Status::stopped) return false;
  if (setup_.reused == Reuse::coarse_levels && left > result.iterations) {
    set_up(Reuse::structure);
  } else if (may_be_stale() || (setup_.reused != Reuse::nothing && !cut_short)) {
    start_afresh();
  } else if (chosen_.precision == Precision::mixed || may_leave_gmres()) {
    gmres_failed_ = gmres_failed_ || may_leave_gmres();
    chosen_.precision = Precision::full;
    start_afresh();
  } else if (own_choice() && uses_amg(chosen_.precond)) {
    if (met_rounding) return false;
    const double reduction = attempt.residual / attempt.initial_residual;
    amg_failed_ =
        !cut_short || attempt.residual * std::pow(reduction, double(left) / attempt.iterations) > *chosen_.tolerance;
    if (amg_failed_) start_afresh();
  } else if (!cut_short && !met_rounding && reordered()) {
    use_ordering(Ordering::natural);
    start_afresh();
  } else if (result.status == Status::breakdown && asked_.method == Method::automatic &&
             chosen_.method != Method::gmres) {
    use_method(Method::gmres);
  } else {
    return false;
  }
  return true;
}

template <class Scalar>
void Strategy<Scalar>::solve(const Vector<const Scalar>& b, const std::function<bool(int, double)>& callback,
                             Result& result) {
  std::vector<double>& history = result.history;
  history.assign(1, 0);
  const auto monitor = [&](double residual) {
    history.push_back(residual);
    return !callback || callback(int(history.size()) - 1, residual);
  };
  const System<Scalar>& given = problem_.given().system;
  Convergence attempt;
  for (bool first = true; first || escalate(result, attempt); first = false) {
    attempt = krylov_->solve(*preconditioner_, b,
                             {*chosen_.tolerance, chosen_.absolute_tolerance, allowance(result.iterations), monitor});
    if (first) history.front() = attempt.initial_residual;
    history.back() = result.relative_residual = attempt.residual;
    const bool blocked = setup_.singular_row && attempt.status == Status::iteration_limit;
    result.status = blocked ? Status::singular_block : attempt.status;
    result.iterations += attempt.iterations;
    if (result.iterations > 0)
      result.convergence_rate = std::pow(attempt.residual / history.front(), 1.0 / result.iterations);

    // A finite true residual proves the data finite, but x = 0 may have passed without one.
    const bool unproven = result.status != Status::converged || attempt.iterations == 0;
    if (first && unproven && blame_data(given, b.data(), result)) break;
    if (result.status == Status::converged) {
      if (uses_amg(chosen_.precond))
        policy_.solved(attempt.iterations * applications_per_iteration(chosen_),
                       attempt.residual / attempt.initial_residual);
      const bool chose_ilu0 = own_choice() && chosen_.precond == Precond::ilu0 && !amg_failed_;
      undecided_ = undecided_ || (chose_ilu0 && result.iterations > ilu0_patience);
      return;
    }
  }
  if (result.status == Status::singular_block) result.failed_row = given.halo().name_of_global(*setup_.singular_row);
  if (result.status != Status::non_finite) blame_method(chosen_, bool(problem_.preconditioner), result);
  // Such a set-up can solve nothing, so the next solve renews it even if the caller does not.
  outdated_ = result.status == Status::singular_block || result.status == Status::non_finite;
  if (result.status != Status::stopped)
    discredited_ = result.status != Status::iteration_limit || gmres_failed_ || amg_failed_ || may_be_stale();
}

template <class Scalar>
std::optional<Status> Strategy<Scalar>::precondition(const Vector<const Scalar>& r) {
  if (setup_.singular_row && setup_.reused != Reuse::nothing) start_afresh();
  if (setup_.singular_row && chosen_.precision == Precision::mixed) {
    chosen_.precision = Precision::full;
    start_afresh();
  }
  if (setup_.singular_row && reordered()) {
    use_ordering(Ordering::natural);
    start_afresh();
  }
  ++applications_;
  if (!setup_.singular_row && krylov_->precondition(*preconditioner_, r)) return std::nullopt;
  fill(problem_.system.space(), solution(), Scalar(NAN));
  outdate(true);
  Result result;
  return blame_data(problem_.given().system, r.data(), result) ? Status::non_finite
         : setup_.singular_row                                 ? Status::singular_block
                                                               : Status::breakdown;
}

#define BRECCIA_INSTANTIATE(Scalar) template class Strategy<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
