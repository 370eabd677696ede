#include <breccia/examples/brusselator/integration.hpp>
#include <breccia/perf/batched/reactors.hpp>
#include <breccia/perf/batched/rival.hpp>
#include <cmath>

namespace breccia::perf {

namespace {

struct Singular {
  const int* info;
  KOKKOS_FORCEINLINE_FUNCTION Single operator()(std::int64_t k) const { return {{info[k] != 0 ? 1.0 : 0.0}}; }
};

/// The rival as a SUNLinearSolver. It factors the matrix in place.
struct RivalSolver {
  std::unique_ptr<Rival<double>> rival;
  Reducer reducer{ExecutionSpace(), serial_communicator()};

  static RivalSolver& of(SUNLinearSolver solver) { return *static_cast<RivalSolver*>(solver->content); }
};

sun::Owned<SUNLinearSolver> make_rival_solver(SUNMatrix matrix) {
  sun::Owned<SUNLinearSolver> solver(SUNLinSolNewEmpty(matrix->sunctx), [](SUNLinearSolver own) {
    delete &RivalSolver::of(own);
    SUNLinSolFreeEmpty(own);
  });
  solver.get()->content = new RivalSolver{make_rival(sun::shape(matrix), sun::values(matrix).data())};
  auto& ops = *solver.get()->ops;
  ops.gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
  ops.setup = [](SUNLinearSolver s, SUNMatrix) {
    const RivalSolver& own = RivalSolver::of(s);
    own.rival->factor();
    const Indices& info = own.rival->info();
    const double singular = own.reducer.run<Combine::sum, 1>("perf::singular", info.size(), Singular{info.data()})[0];
    return singular == 0 ? 0 : SUNLS_LUFACT_FAIL;
  };
  ops.solve = [](SUNLinearSolver s, SUNMatrix, N_Vector result, N_Vector b, double) {
    N_VScale(1, b, result);
    RivalSolver::of(s).rival->solve(sun::values(result).data());
    return 0;
  };
  return solver;
}

double largest_difference(const brusselator::Outcome& a, const brusselator::Outcome& b) {
  if (!a.failure.empty() || !b.failure.empty()) return HUGE_VAL;
  double largest = 0;
  for (std::size_t k = 0; k < a.final_state.size(); ++k)
    for (int i = 0; i < brusselator::species; ++i)
      largest = std::max(largest, std::abs(a.final_state[k][i] / b.final_state[k][i] - 1));
  return largest;
}

}  // namespace

bool time_reactors(int count, int test_type, int passes, Output& output) {
  const std::vector<brusselator::Reactor> reactors = brusselator::make_reactors(test_type, count, 1);
  const auto fastest = [&](const brusselator::Method& method) {
    brusselator::Outcome best = brusselator::integrate(reactors, method);
    for (int pass = 1; pass < passes; ++pass)
      best.seconds = std::min(best.seconds, brusselator::integrate(reactors, method).seconds);
    return best;
  };
  const brusselator::Outcome rival = fastest({make_rival_solver});
  bool agree = true;
  for (const std::string name : {"rival", "lu", "gmres", "bicgstab"}) {
    const brusselator::Outcome outcome = name == "rival" ? rival : fastest(brusselator::named_method(name));
    const double difference = largest_difference(outcome, rival);
    agree = agree && difference < 1e-3;
    output.add("reactors", {{"solver", name, 8},
                            {"reactors", count},
                            {"test_type", test_type},
                            {"steps", int(outcome.statistics.front().second)},
                            {"seconds", outcome.seconds},
                            {"speedup", rival.seconds / outcome.seconds},
                            {"difference", difference}});
  }
  return agree;
}

}  // namespace breccia::perf
