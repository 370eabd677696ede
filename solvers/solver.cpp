#include <breccia/core/diagnosis.hpp>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/stopwatch.hpp>
#include <breccia/precond/knob.hpp>
#include <breccia/precond/preconditioners.hpp>
#include <breccia/solvers/krylov.hpp>
#include <breccia/solvers/rebuild_policy.hpp>
#include <breccia/solvers/solver.hpp>
#include <cmath>
#include <limits>
#include <utility>

namespace breccia {

namespace {

// What new coarse grids cost, in GMRES iterations. A GPU waits for allocations and launches.
constexpr double rebuild_cost = on_gpu ? 100 : 30;

// A solve that has not converged in float by this iteration, and half its limit, goes on in double.
constexpr int float_patience = 200;

bool uses_amg(Precond precond) { return precond == Precond::cpr || precond == Precond::amg; }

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
  const Indices& diagonal = a.diagonal_entries();
  if (options.precond == Precond::amg) return nullptr;
  const Elimination elimination = options.precond == Precond::jacobi      ? Elimination::diagonal
                                  : options.ordering == Ordering::natural ? Elimination::natural
                                                                          : Elimination::tuned;
  return std::make_shared<FactorPattern>(a.space(), a.pattern(), diagonal, elimination);
}

}  // namespace

template <class Scalar>
class Solver<Scalar>::Implementation {
 public:
  Implementation(const BlockMatrix<Scalar>& a, const Options& options)
      : a_(a), asked_(checked(options, a)), chosen_(asked_), factor_pattern_(analyse(a, asked_)) {}

  void update() {
    Stopwatch watch(a_.space());
    if (!preconditioner_ || !trusted_ || policy_.due()) {
      rebuild(chosen_.precision);
    } else {
      singular_row_ = preconditioner_->update(Reuse::structure);
    }
    fresh_ = std::exchange(rebuilt_, false);
    update_seconds_ += watch.lap();
  }

  Result solve(Span<const Scalar> rhs, Span<Scalar> x) {
    for (const auto& [what, size] : {std::pair("the right-hand side", rhs.size()), std::pair("x", x.size())})
      if (std::int64_t(size) != a_.size())
        fail(what, " has ", size, " entries, but ", a_.block_rows(), " block rows of size ", a_.block_size(), " need ",
             a_.size());
    if (!preconditioner_) update();

    Result result;
    result.update_seconds = std::exchange(update_seconds_, 0);
    Stopwatch watch(a_.space());
    const Vector<const Scalar> b = resident(rhs);
    x.copy_to(a_.space(), krylov_->solution());
    result.upload_seconds = watch.lap();
    persevere(b, result);
    result.solve_seconds = watch.lap();
    x.copy_from(a_.space(), krylov_->solution());
    result.download_seconds = watch.lap();
    return result;
  }

  const Options& options() const { return chosen_; }
  int rebuilds() const { return rebuilds_; }
  double analyse_seconds = 0;

 private:
  Vector<const Scalar> resident(Span<const Scalar> rhs) {
    if (rhs.resident()) return wrap<MemorySpace>(rhs.data(), rhs.size());
    if (rhs_.size() != rhs.size()) rhs_ = allocate<Scalar>("rhs", rhs.size());
    rhs.copy_to(a_.space(), rhs_);
    return rhs_;
  }

  /// Fills in the options that were left open, from the current values.
  Stages choose_stages() {
    Stages stages;
    if (asked_.precond == Precond::automatic || uses_amg(asked_.precond)) {
      const Pressure pressure = find_pressure(a_, asked_.pressure_index);
      if (asked_.precond == Precond::automatic) chosen_.precond = pressure.elliptic ? Precond::cpr : Precond::ilu0;
      if (uses_amg(chosen_.precond)) stages.pressure = pressure;
      chosen_.pressure_index = stages.pressure ? pressure.index : asked_.pressure_index;
    }
    const bool dilu = chosen_.precond == Precond::cpr ? asked_.smoother == Smoother::dilu : chosen_.precond != Precond::ilu0;
    if (factor_pattern_) stages.factors = {factor_pattern_, dilu ? Updates::diagonal : Updates::all};
    return stages;
  }

  /// Switches the method, and keeps the current iterate.
  void use_method(Method method) {
    if (krylov_ && method == chosen_.method) return;
    auto next = method == Method::gmres ? make_gmres(a_, asked_.restart) : make_bicgstab(a_);
    if (krylov_) Kokkos::deep_copy(a_.space(), next->solution(), krylov_->solution());
    krylov_ = std::move(next);
    chosen_.method = method;
  }

  void rebuild(Precision precision) {
    preconditioner_.reset();
    const Stages stages = choose_stages();
    use_method(asked_.method != Method::automatic ? asked_.method : stages.pressure ? Method::gmres : Method::bicgstab);
    auto next = precision == Precision::mixed ? make_preconditioner<Scalar, float>(a_, stages)
                                              : make_preconditioner<Scalar, double>(a_, stages);
    singular_row_ = next->update(Reuse::nothing);
    preconditioner_ = std::move(next);
    chosen_.precision = precision;
    policy_ = RebuildPolicy(KNOB("RCOST", rebuild_cost) / (chosen_.method == Method::gmres ? 1 : 2));
    rebuilt_ = trusted_ = true;
    ++rebuilds_;
  }

  /// Runs the method from the current iterate, and adds the outcome to `result`.
  void attempt(const Vector<const Scalar>& b, int max_iterations, Result& result) {
    const Convergence outcome = krylov_->solve(*preconditioner_, b, *chosen_.tolerance, singular_row_ ? 0 : max_iterations);
    const bool blocked = singular_row_ && outcome.status == Status::iteration_limit;
    result.status = blocked ? Status::singular_block : outcome.status;
    result.relative_residual = outcome.residual;
    if (result.iterations == 0) initial_residual_ = outcome.initial_residual;
    result.iterations += outcome.iterations;
    if (result.iterations > 0) result.convergence_rate = std::pow(outcome.residual / initial_residual_, 1.0 / result.iterations);
    if (outcome.status == Status::converged && uses_amg(chosen_.precond))
      policy_.record(outcome.iterations, outcome.residual / outcome.initial_residual);
  }

  void persevere(const Vector<const Scalar>& b, Result& result) {
    const int limit = asked_.max_iterations;
    const auto failed = [&] { return result.status != Status::converged; };
    const auto budget = [&] { return chosen_.precision == Precision::mixed ? std::min(limit, std::max(float_patience, limit / 2)) : limit; };
    const bool amg = uses_amg(chosen_.precond);

    attempt(b, !fresh_ && amg ? policy_.patience(*chosen_.tolerance, budget()) : budget(), result);
    if (!failed() && result.relative_residual > 0) return;
    if (report_non_finite(b, result) || !failed()) return;

    int spent = 0;
    if (!fresh_ && (amg || result.status != Status::iteration_limit)) {
      spent = result.iterations;
      rebuild(chosen_.precision);
      fresh_ = std::exchange(rebuilt_, false);
      attempt(b, budget(), result);
    }
    const auto left = [&] { return limit - (result.iterations - spent); };
    if (failed() && chosen_.precision == Precision::mixed && left() > 0) {
      rebuild(Precision::full);
      fresh_ = std::exchange(rebuilt_, false);
      attempt(b, left(), result);
    }
    if (result.status == Status::breakdown && asked_.method == Method::automatic && chosen_.method != Method::gmres && left() > 0) {
      use_method(Method::gmres);
      attempt(b, left(), result);
    }
    if (failed()) explain(result);
  }

  bool report_non_finite(const Vector<const Scalar>& b, Result& result) {
    const char* where = "the matrix";
    result.failed_row = first_non_finite_row(a_);
    if (!result.failed_row) {
      where = "the right-hand side";
      result.failed_row = first_non_finite_row(a_, b.data());
    }
    if (!result.failed_row) return false;
    result.status = Status::non_finite;
    result.relative_residual = std::numeric_limits<double>::quiet_NaN();
    result.message = text("block row ", *result.failed_row, " of ", where, " holds a NaN or an infinity");
    trusted_ = trusted_ && !fresh_;
    return true;
  }

  void explain(Result& result) {
    if (result.status == Status::singular_block) {
      result.failed_row = singular_row_;
      result.message = text("the pivot of block row ", *singular_row_, " is singular in ", name(chosen_.precond));
    } else {
      result.message = text(name(chosen_.method), " with ", name(chosen_.precond),
                            result.status == Status::breakdown ? " stopped making progress" : " ran out of iterations",
                            " at a relative residual of ", result.relative_residual);
    }
    if (result.status != Status::iteration_limit || chosen_.precision != asked_.precision) trusted_ = false;
  }

  BlockMatrix<Scalar> a_;
  const Options asked_;
  Options chosen_;
  std::shared_ptr<const FactorPattern> factor_pattern_;
  std::unique_ptr<Preconditioner<Scalar>> preconditioner_;
  std::unique_ptr<Krylov<Scalar>> krylov_;
  Vector<Scalar> rhs_;
  std::optional<std::int64_t> singular_row_;
  RebuildPolicy policy_{rebuild_cost};
  bool fresh_ = false;
  bool rebuilt_ = false;
  bool trusted_ = false;
  int rebuilds_ = 0;
  double initial_residual_ = 1;
  double update_seconds_ = 0;
};

template <class Scalar>
Solver<Scalar>::Solver(const BlockMatrix<Scalar>& matrix, const Options& options) {
  Stopwatch watch(matrix.space());
  implementation_ = std::make_unique<Implementation>(matrix, options);
  implementation_->analyse_seconds = watch.lap();
}

template <class Scalar>
Solver<Scalar>::Solver(Solver&&) noexcept = default;
template <class Scalar>
Solver<Scalar>& Solver<Scalar>::operator=(Solver&&) noexcept = default;
template <class Scalar>
Solver<Scalar>::~Solver() = default;

template <class Scalar>
void Solver<Scalar>::update() {
  implementation_->update();
}

template <class Scalar>
Result Solver<Scalar>::solve(Span<const Scalar> rhs, Span<Scalar> x) {
  return implementation_->solve(rhs, x);
}

template <class Scalar>
const Options& Solver<Scalar>::options() const {
  return implementation_->options();
}

template <class Scalar>
double Solver<Scalar>::analyse_seconds() const {
  return implementation_->analyse_seconds;
}

template <class Scalar>
int Solver<Scalar>::rebuilds() const {
  return implementation_->rebuilds();
}

#define BRECCIA_INSTANTIATE(Scalar) template class Solver<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
