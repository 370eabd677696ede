#include <Teuchos_XMLParameterListHelpers.hpp>
#include <Thyra_TpetraThyraWrappers.hpp>
#include <breccia/interop/trilinos/stratimikos.hpp>
#include <breccia/tests/interop/trilinos/spread.hpp>
#include <cmath>
#include <numeric>
#include <utility>

namespace breccia::test {

namespace {

using Criteria = Thyra::SolveCriteria<double>;

/// The factory that Stratimikos makes when XML selects breccia as its `role`.
auto factory_for(const std::string& role, const std::string& parameters) {
  Stratimikos::DefaultLinearSolverBuilder builder;
  trilinos::enable(builder);
  const auto list = Teuchos::getParametersFromXmlString(
      text("<ParameterList><Parameter name='", role, " Type' type='string' value='breccia'/><ParameterList name='",
           role, " Types'><ParameterList name='breccia'><Parameter name='block_size' type='int' value='2'/>",
           parameters, "</ParameterList></ParameterList></ParameterList>"));
  list->get("Linear Solver Type", "Belos");
  builder.setParameterList(list);
  return builder.createLinearSolveStrategy("");
}

double norm(const Values& x) { return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0)); }

struct Problem {
  explicit Problem(const std::string& role, const std::string& parameters = "", bool blocks = false)
      : spread(a, {blocks}), factory(factory_for(role, parameters)) {
    load(a);
  }

  auto wrapped() const {
    return Thyra::createConstLinearOp(Teuchos::RCP<const Tpetra::Operator<double>>(spread.matrix()));
  }

  void load(const HostMatrix& values) const {
    spread.set_values(values);
    Thyra::initializeOp(*factory, wrapped(), solver.ptr());
  }

  Thyra::SolveStatus<double> solve(const std::vector<Values>& rhs, std::vector<Values>& x,
                                   const Criteria* criteria = nullptr, Thyra::EOpTransp mode = Thyra::NOTRANS) const {
    const auto columns = Teuchos::rcp(new MultiVector(spread.on_domain(x)));
    auto status = solver->solve(mode, *Thyra::createMultiVector(Teuchos::rcp(new MultiVector(spread.on_range(rhs)))),
                                Thyra::createMultiVector(columns).ptr(), Teuchos::ptr(criteria));
    for (std::size_t j = 0; j < x.size(); ++j) x[j] = spread.whole(*columns, int(j));
    return status;
  }

  HostMatrix a = small_reservoir(2);
  Values b = multiply(a, random_values(a.size(), 1)), c = multiply(a, random_values(a.size(), 2));
  Values zeros = Values(a.size());
  Spread spread;
  Teuchos::RCP<Thyra::LinearOpWithSolveFactoryBase<double>> factory;
  Teuchos::RCP<Thyra::LinearOpWithSolveBase<double>> solver = factory->createOp();
};

TEST(Stratimikos, SelectsTheSolverOrThePreconditionerUnderBelos) {
  for (const char* role : {"Linear Solver", "Preconditioner"})
    for (const bool blocks : {true, false}) {
      const Problem p(role, "<Parameter name='precond' type='string' value='cpr'/>", blocks);
      for (const unsigned seed : {2, 3}) {
        const HostMatrix a = small_reservoir(2, seed);
        if (seed == 3) Thyra::uninitializeOp(*p.factory, p.solver.ptr());
        p.load(a);
        std::vector<Values> x{p.zeros, p.zeros};
        const auto status = p.solve({p.b, p.c}, x);
        EXPECT_EQ(status.solveStatus, Thyra::SOLVE_STATUS_CONVERGED) << role;
        EXPECT_LE(relative_residual(a, p.b, x[0]), 1e-8);
        EXPECT_LE(relative_residual(a, p.c, x[1]), 1e-8);
        EXPECT_THAT(status.extraParameters->get<int>("Iteration Count"),
                    testing::AllOf(testing::Gt(2), testing::Lt(90)));
      }
    }
}

TEST(Stratimikos, TheSolverMeetsEachMeasureAndReportsIt) {
  const Problem p("Linear Solver");
  const Values b = random_values(p.a.size(), 1);
  Values guess = direct_solve(p.a, b);
  for (double& value : guess) value *= 1.01;
  for (const auto& [denominator, unit] :
       {std::pair(Thyra::SOLVE_MEASURE_NORM_RHS, 1.0), std::pair(Thyra::SOLVE_MEASURE_ONE, 1 / norm(b)),
        std::pair(Thyra::SOLVE_MEASURE_NORM_INIT_RESIDUAL, relative_residual(p.a, b, guess))}) {
    int iterations = -1;
    for (const double tolerance : {1e-3, 1e-7}) {
      const Criteria criteria({Thyra::SOLVE_MEASURE_NORM_RESIDUAL, denominator}, tolerance);
      std::vector<Values> x{guess};
      const auto status = p.solve({b}, x, &criteria);
      const double achieved = relative_residual(p.a, b, x[0]) / unit;
      EXPECT_EQ(status.solveStatus, Thyra::SOLVE_STATUS_CONVERGED);
      EXPECT_LE(achieved, tolerance);
      const int before = std::exchange(iterations, status.extraParameters->get<int>("Iteration Count"));
      EXPECT_GT(iterations, before);
      EXPECT_NEAR(status.achievedTol / achieved, 1, 1e-2);
    }
  }
}

TEST(Stratimikos, NoMeasureIsFooledByTheUnitsOfB) {
  const Problem p("Linear Solver");
  const Values exact = direct_solve(p.a, p.b);
  const auto times = [](double factor, Values values) {
    for (double& value : values) value *= factor;
    return values;
  };
  for (const auto denominator : {Thyra::SOLVE_MEASURE_ONE, Thyra::SOLVE_MEASURE_NORM_INIT_RESIDUAL}) {
    for (const double scale : {0x1p-570, 0x1p520}) {
      // Either way, it asks for 1e-7 of the norm of b.
      const Criteria criteria({Thyra::SOLVE_MEASURE_NORM_RESIDUAL, denominator},
                              denominator == Thyra::SOLVE_MEASURE_ONE ? 1e-7 * norm(p.b) * scale : 1e-3);
      std::vector<Values> x{times(1.0001 * scale, exact)};
      EXPECT_EQ(p.solve({times(scale, p.b)}, x, &criteria).solveStatus, Thyra::SOLVE_STATUS_CONVERGED);
      EXPECT_LE(relative_residual(p.a, p.b, times(1 / scale, x[0])), 1e-7) << scale;
    }
    const Criteria criteria({Thyra::SOLVE_MEASURE_NORM_RESIDUAL, denominator}, 1e-3);
    Values infinite = p.b;
    infinite[5] = INFINITY;
    std::vector<Values> x{exact};
    EXPECT_EQ(p.solve({infinite}, x, &criteria).solveStatus, Thyra::SOLVE_STATUS_UNCONVERGED);
  }
}

TEST(Stratimikos, TheSolverIsAlsoTheMatrixAndSolvesItsTranspose) {
  const Problem p("Linear Solver");
  const auto product = Teuchos::rcp(new MultiVector(p.spread.on_range({p.zeros})));
  p.solver->apply(Thyra::NOTRANS, *Thyra::createMultiVector(Teuchos::rcp(new MultiVector(p.spread.on_domain({p.b})))),
                  Thyra::createMultiVector(product).ptr(), 1, 0);
  EXPECT_LE(relative_error(p.spread.whole(*product), multiply(p.a, p.b)), 1e-14);

  std::vector<Values> x{p.zeros};
  const Values rhs = multiply(transposed(p.a), p.b);
  EXPECT_EQ(p.solve({rhs}, x, nullptr, Thyra::TRANS).solveStatus, Thyra::SOLVE_STATUS_CONVERGED);
  EXPECT_LE(relative_residual(transposed(p.a), rhs, x[0]), 1e-8);
}

TEST(Stratimikos, AFailedColumnIsAStatus) {
  const Problem p("Linear Solver", "<Parameter name='max_iterations' type='int' value='2'/>");
  std::vector<Values> x{p.zeros, p.zeros};
  const auto status = p.solve({p.zeros, p.b}, x);
  EXPECT_EQ(status.solveStatus, Thyra::SOLVE_STATUS_UNCONVERGED);
  EXPECT_THAT(status.message, testing::HasSubstr("column 1"));
  EXPECT_NEAR(status.achievedTol, relative_residual(p.a, p.b, x[1]), 1e-12);
}

TEST(Stratimikos, RefusesWhatItCannotDo) {
  for (const char* role : {"Linear Solver", "Preconditioner"})
    EXPECT_THAT([&] { factory_for(role, "<Parameter name='level' type='int' value='1'/>"); },
                refuses("unknown option 'level'"));
  Stratimikos::DefaultLinearSolverBuilder builder;
  EXPECT_THAT([&] { trilinos::enable(builder, "Belos"); }, refuses("already has"));

  const Problem p("Linear Solver", "", true);
  std::vector<Values> x{p.c};
  const Criteria reduction({Thyra::SOLVE_MEASURE_NORM_RESIDUAL, Thyra::SOLVE_MEASURE_NORM_INIT_RESIDUAL}, 1e-3);
  EXPECT_THAT([&] { p.solve({p.b}, x, &reduction, Thyra::TRANS); }, refuses("start from zero"));
  const Criteria criteria({Thyra::SOLVE_MEASURE_NORM_RESIDUAL, Thyra::SOLVE_MEASURE_NORM_SOLUTION}, 1e-3);
  EXPECT_THAT([&] { p.solve({p.b}, x, &criteria); }, refuses("SOLVE_MEASURE_NORM_SOLUTION"));
  EXPECT_THAT([&] { Thyra::initializeOp(*p.factory, Thyra::scale(2.0, p.wrapped()), p.solver.ptr()); },
              refuses("Tpetra::CrsMatrix"));
  EXPECT_THAT([&] { p.solve({p.b}, x); }, refuses("call initializeOp first"));
}

}  // namespace

}  // namespace breccia::test
