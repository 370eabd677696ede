// Solves a sequence of Jacobians twice: with CPR under Belos, and with breccia's own solver.
#include <BelosPseudoBlockGmresSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <breccia/interop/trilinos/operators.hpp>
#include <cstdio>

#include "jacobian.hpp"

namespace {

using Columns = Tpetra::MultiVector<double>;
using Operator = Tpetra::Operator<double>;

constexpr double tolerance = 1e-8;

bool run() {
  const auto a = example::make_jacobian();
  const auto b = Teuchos::rcp(new example::Vector(a->getRangeMap()));
  const auto x = Teuchos::rcp(new example::Vector(a->getDomainMap()));
  b->putScalar(1);
  const auto report = [&](const char* name, int iterations) {
    const double residual = example::relative_residual(*a, *b, *x);
    if (a->getComm()->getRank() == 0) std::printf("%-12s %2d iterations, residual %.1e\n", name, iterations, residual);
    return residual <= tolerance;
  };

  const auto cpr = Teuchos::rcp(new breccia::trilinos::Preconditioner(a));
  cpr->setParameters(Teuchos::ParameterList().set("precond", "cpr"));
  cpr->initialize();  // needs only the graph
  const auto problem = Teuchos::rcp(new Belos::LinearProblem<double, Columns, Operator>(a, x, b));
  problem->setRightPrec(cpr);
  const auto belos_parameters = Teuchos::parameterList();
  belos_parameters->set("Convergence Tolerance", tolerance);
  Belos::PseudoBlockGmresSolMgr<double, Columns, Operator> gmres(problem, belos_parameters);

  breccia::trilinos::Solver solver(a);
  solver.setParameters(Teuchos::ParameterList().set("tolerance", tolerance));
  solver.initialize();

  for (const double time_step : {1.0, 2.0, 4.0}) {
    example::assemble(*a, time_step);

    cpr->compute();
    x->putScalar(0);
    problem->setProblem();
    if (gmres.solve() != Belos::Converged || !report("Belos + CPR", gmres.getNumIters())) return false;

    solver.compute();
    x->putScalar(0);
    const breccia::Result result = solver.solve(*b, *x).front();
    if (result.status != breccia::Status::converged || !report("breccia", result.iterations)) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  try {
    return run() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
