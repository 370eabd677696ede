// Solves a sequence of Jacobians with whatever an XML file selects: breccia-stratimikos FILE.xml
#include <Teuchos_XMLParameterListHelpers.hpp>
#include <Thyra_TpetraThyraWrappers.hpp>
#include <breccia/interop/trilinos/stratimikos.hpp>
#include <cstdio>

#include "jacobian.hpp"

namespace {

bool run(const char* file) {
  Stratimikos::DefaultLinearSolverBuilder builder;
  breccia::trilinos::enable(builder);  // the one line that a Stratimikos code adds
  builder.setParameterList(Teuchos::getParametersFromXmlFile(file));
  const auto factory = builder.createLinearSolveStrategy("");
  const auto solver = factory->createOp();

  constexpr int side = 20;
  const auto a = example::make_jacobian(side);
  const auto b = Teuchos::rcp(new example::Vector(a->getRangeMap()));
  const auto x = Teuchos::rcp(new example::Vector(a->getDomainMap()));
  b->putScalar(1);

  bool all_converged = true;
  for (const double time_step : {1.0, 2.0, 4.0}) {
    example::assemble(*a, side, time_step);
    Thyra::initializeOp(*factory, Thyra::createConstLinearOp(Teuchos::RCP<const Tpetra::Operator<double>>(a)),
                        solver.ptr());
    x->putScalar(0);
    const auto status = solver->solve(Thyra::NOTRANS, *Thyra::createVector(b), Thyra::createVector(x).ptr());
    const double residual = example::relative_residual(*a, *b, *x);
    if (a->getComm()->getRank() == 0)
      std::printf("%s, residual %.1e\n", Thyra::toString(status.solveStatus).c_str(), residual);
    all_converged = all_converged && status.solveStatus == Thyra::SOLVE_STATUS_CONVERGED;
  }
  return all_converged;
}

}  // namespace

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  try {
    if (argc != 2) throw std::invalid_argument("usage: breccia-stratimikos FILE.xml");
    return run(argv[1]) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
