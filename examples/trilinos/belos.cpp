// Solves a sequence of Jacobians twice: with CPR under Belos, and with breccia's own solver.
// breccia-belos [SIDE] takes a cube of that many cells each way.
#include <BelosPseudoBlockGmresSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Kokkos_Timer.hpp>
#include <breccia/interop/trilinos/operators.hpp>
#include <cstdio>
#include <cstdlib>

#include "jacobian.hpp"

namespace {

using Columns = Tpetra::MultiVector<double>;
using Operator = Tpetra::Operator<double>;

constexpr double tolerance = 1e-8;

bool run(long side) {
  const auto a = example::make_jacobian(side);
  const auto b = Teuchos::rcp(new example::Vector(a->getRangeMap()));
  const auto x = Teuchos::rcp(new example::Vector(a->getDomainMap()));
  b->putScalar(1);
  Kokkos::Timer timer;
  const auto report = [&](const char* name, int iterations, const std::string& remark = "") {
    const double milliseconds = 1e3 * timer.seconds();
    const double residual = example::relative_residual(*a, *b, *x);
    if (a->getComm()->getRank() == 0)
      std::printf("%-12s %2d iterations, residual %.1e, %.3f ms%s\n", name, iterations, residual, milliseconds,
                  remark.c_str());
    return residual <= tolerance;
  };

  const auto cpr = Teuchos::rcp(new breccia::trilinos::Preconditioner(a));
  cpr->setParameters(Teuchos::ParameterList().set("precond", "cpr"));
  cpr->initialize();  // needs only the graph
  const auto problem = Teuchos::rcp(new Belos::LinearProblem<double, Columns, Operator>(a, x, b));
  problem->setRightPrec(cpr);
  const auto belos_parameters = Teuchos::parameterList();
  belos_parameters->set("Convergence Tolerance", tolerance).set("Num Blocks", 30);  // or it allocates 300 vectors
  Belos::PseudoBlockGmresSolMgr<double, Columns, Operator> gmres(problem, belos_parameters);

  breccia::trilinos::Solver solver(a);
  solver.setParameters(Teuchos::ParameterList().set("tolerance", tolerance));
  solver.initialize();

  for (const double time_step : {1.0, 2.0, 4.0}) {
    example::assemble(*a, side, time_step);

    timer.reset();
    cpr->compute();
    x->putScalar(0);
    problem->setProblem();
    if (gmres.solve() != Belos::Converged || !report("Belos + CPR", gmres.getNumIters())) return false;

    timer.reset();
    solver.compute();
    x->putScalar(0);
    const breccia::Result result = solver.solve(*b, *x).front();
    const std::string native =
        breccia::text(", of which ", 1e3 * (result.update_seconds + result.solve_seconds), " to update and solve");
    if (result.status != breccia::Status::converged || !report("breccia", result.iterations, native)) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  try {
    char* rest = nullptr;
    const long side = argc > 1 ? std::strtol(argv[1], &rest, 10) : 20;
    if (argc > 2 || (rest != nullptr && *rest != 0) || side < 1 || side > 500)
      throw std::invalid_argument("usage: breccia-belos [SIDE], with 1 to 500 cells to a side");
    return run(side) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
