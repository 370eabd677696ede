// The calls that a CVODE user makes.
#include <cvode/cvode.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include <breccia/core/stopwatch.hpp>
#include <breccia/examples/brusselator/integration.hpp>
#include <breccia/examples/brusselator/model.hpp>
#include <cstdlib>
#include <set>

namespace breccia::brusselator {

namespace {

using Index = std::int64_t;

constexpr int end_time = 10;
constexpr double relative_tolerance = 1e-6, absolute_tolerance = 1e-10;

const Vector<Constants>& constants_in(void* user_data) { return *static_cast<const Vector<Constants>*>(user_data); }

int evaluate_rates(double /*t*/, N_Vector state, N_Vector result, void* user_data) {
  const Constants* const constants = constants_in(user_data).data();
  const double* const y = sun::values(state).data();
  double* const f = sun::values(result).data();
  const auto one_reactor = KOKKOS_LAMBDA(Index k) {
    const auto own = rates(constants[k], y + species * k);
    for (int i = 0; i < species; ++i) f[species * k + i] = own[i];
  };
  for_each("brusselator::rates", sun::space(state), Index(constants_in(user_data).size()), one_reactor, species);
  return 0;
}

int evaluate_jacobian(double /*t*/, N_Vector state, N_Vector /*rates*/, SUNMatrix matrix, void* user_data, N_Vector,
                      N_Vector, N_Vector) {
  const Constants* const constants = constants_in(user_data).data();
  const double* const y = sun::values(state).data();
  const sun::Blocks blocks = sun::blocks(matrix);
  const auto one_reactor = KOKKOS_LAMBDA(Index k) {
    const auto own = jacobian(constants[k], y + species * k);
    for (int j = 0; j < species; ++j)
      for (int i = 0; i < species; ++i) blocks(i, j, k) = own[i][j];
  };
  for_each("brusselator::jacobian", sun::space(state), Index(blocks.extent(2)), one_reactor, species);
  return 0;
}

int multiply_by_jacobian(N_Vector vector, N_Vector result, double /*t*/, N_Vector state, N_Vector /*rates*/,
                         void* user_data, N_Vector) {
  const Constants* const constants = constants_in(user_data).data();
  const double *y = sun::values(state).data(), *x = sun::values(vector).data();
  double* const product = sun::values(result).data();
  const auto one_reactor = KOKKOS_LAMBDA(Index k) {
    const auto own = jacobian(constants[k], y + species * k);
    const double u = x[species * k], v = x[species * k + 1], w = x[species * k + 2];
    for (int i = 0; i < species; ++i) product[species * k + i] = own[i][0] * u + own[i][1] * v + own[i][2] * w;
  };
  for_each("brusselator::product", sun::space(state), Index(constants_in(user_data).size()), one_reactor, species);
  return 0;
}

std::string flag_name(int flag) {
  const std::unique_ptr<char, void (*)(void*)> name(CVodeGetReturnFlagName(flag), std::free);
  return name.get();
}

void check(int flag) {
  if (flag < 0) fail("CVODE refused its set-up with ", flag_name(flag));
}

sun::Owned<SUNLinearSolver> make_spgmr(N_Vector state, SUNContext context) {
  // With SUNDIALS' default of 5, reactors of differing epsilon take 20 times the steps, and lose a digit.
  constexpr int basis_vectors = 40;
  sun::Owned<SUNLinearSolver> solver(SUNLinSol_SPGMR(state, SUN_PREC_NONE, basis_vectors, context),
                                     [](SUNLinearSolver own) { SUNLinSolFree(own); });
  SUNLinSol_SPGMRSetGSType(solver, SUN_CLASSICAL_GS);  // which uses the fused operations
  return solver;
}

/// The states of a few reactors, which stay on the device until the end.
class Sampler {
 public:
  Sampler(N_Vector state, int count)
      : state_(state),
        batches_{0, count / 2, count - 1},
        states_(allocate<double>("brusselator::samples", (end_time + 1) * batches_.size() * species)) {}

  void take(int time) {
    for (const int batch : batches_) {
      Kokkos::deep_copy(sun::space(state_), wrap<MemorySpace>(states_.data() + samples_.size() * species, species),
                        wrap<MemorySpace>(sun::values(state_).data() + Index(batch) * species, species));
      samples_.push_back({time, batch, {}});
    }
  }
  std::vector<Sample> download() {
    const std::vector<double> states = to_host(sun::space(state_), states_);
    for (std::size_t s = 0; s < samples_.size(); ++s)
      std::copy_n(&states[s * species], species, samples_[s].state.data());
    std::stable_sort(samples_.begin(), samples_.end(),
                     [](const Sample& a, const Sample& b) { return a.batch < b.batch; });
    return samples_;
  }

 private:
  N_Vector state_;
  std::set<int> batches_;
  Vector<double> states_;
  std::vector<Sample> samples_;
};

Index statistic(int (*get)(void*, long*), void* cvode) {
  long value = 0;
  check(get(cvode, &value));
  return value;
}

std::vector<std::pair<std::string, Index>> statistics(void* cvode) {
  return {{"steps", statistic(CVodeGetNumSteps, cvode)},
          {"rate_evaluations", statistic(CVodeGetNumRhsEvals, cvode) + statistic(CVodeGetNumLinRhsEvals, cvode)},
          {"jacobian_evaluations", statistic(CVodeGetNumJacEvals, cvode)},
          {"linear_setups", statistic(CVodeGetNumLinSolvSetups, cvode)},
          {"linear_iterations", statistic(CVodeGetNumLinIters, cvode)},
          {"linear_failures", statistic(CVodeGetNumLinConvFails, cvode)},
          {"newton_iterations", statistic(CVodeGetNumNonlinSolvIters, cvode)},
          {"newton_failures", statistic(CVodeGetNumNonlinSolvConvFails, cvode)},
          {"error_test_failures", statistic(CVodeGetNumErrTestFails, cvode)}};
}

/// Steps to each whole time, and gathers the results.
Outcome advance(void* cvode, N_Vector state, int count, int max_steps) {
  Outcome outcome;
  Sampler sampler(state, count);
  sampler.take(0);
  Stopwatch stopwatch(sun::space(state));
  for (int time = 1; time <= end_time && outcome.failure.empty(); ++time) {
    check(CVodeSetMaxNumSteps(cvode, std::max<long>(max_steps - statistic(CVodeGetNumSteps, cvode), 1)));
    double reached = 0;
    const int flag = CVode(cvode, time, state, &reached, CV_NORMAL);
    if (flag < 0) {
      outcome.failure = text("CVODE stopped at t = ", reached, " with ", flag_name(flag));
    } else {
      sampler.take(time);
    }
  }
  outcome.seconds = stopwatch.lap();
  outcome.samples = sampler.download();
  outcome.statistics = statistics(cvode);
  if (outcome.failure.empty()) {
    const std::vector<double> y = to_host(sun::space(state), sun::values(state));
    for (std::size_t i = 0; i < y.size(); i += species) outcome.final_state.push_back({y[i], y[i + 1], y[i + 2]});
  }
  return outcome;
}

}  // namespace

Method named_method(const std::string& name) {
  if (name == "lu") return {};
  if (name == "spgmr" || name == "spgmr-dq") return {nullptr, name == "spgmr-dq"};
  if (name != "gmres" && name != "bicgstab")
    fail("the solver is '", name, "', but must be lu, gmres, bicgstab, spgmr or spgmr-dq");
  batched::KrylovOptions options;
  options.method = name == "gmres" ? batched::Method::gmres : batched::Method::bicgstab;
  return {[options](SUNMatrix matrix) { return sun::make_krylov(matrix, options); }};
}

Outcome integrate(const std::vector<Reactor>& reactors, const Method& method) {
  if (method.max_steps < 1) fail("the limit of steps is ", method.max_steps, ", but must be at least 1");
  std::vector<double> start;
  std::vector<Constants> host_constants;
  for (const Reactor& reactor : reactors) {
    start.insert(start.end(), reactor.start.begin(), reactor.start.end());
    host_constants.push_back(reactor.constants);
  }
  const ExecutionSpace space;
  Vector<Constants> constants = to_device(space, "brusselator::constants", host_constants);

  const auto context = sun::make_context();
  const auto state = sun::make_vector(to_device(space, "brusselator::state", start), context, space);
  std::optional<sun::Owned<SUNMatrix>> matrix;
  if (method.block_solver) matrix = sun::make_matrix(species, Index(reactors.size()), context, space);
  const auto solver = matrix ? method.block_solver(*matrix) : make_spgmr(state, context);

  const sun::Owned<void*> cvode(CVodeCreate(CV_BDF, context), [](void* own) { CVodeFree(&own); });
  check(CVodeInit(cvode, evaluate_rates, 0, state));
  check(CVodeSetUserData(cvode, &constants));
  check(CVodeSStolerances(cvode, relative_tolerance, absolute_tolerance));
  check(CVodeSetMaxHnilWarns(cvode, -1));  // version 7 would print them on standard output
  check(CVodeSetLinearSolver(cvode, solver, matrix ? matrix->get() : nullptr));
  if (matrix) {
    check(CVodeSetJacFn(cvode, evaluate_jacobian));
  } else if (!method.difference_quotients) {
    check(CVodeSetJacTimes(cvode, nullptr, multiply_by_jacobian));
  }
  return advance(cvode, state, int(reactors.size()), method.max_steps);
}

}  // namespace breccia::brusselator
