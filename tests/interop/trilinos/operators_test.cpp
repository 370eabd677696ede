// The contracts of Tpetra::Operator and Ifpack2::Preconditioner.
#include <breccia/tests/interop/trilinos/spread.hpp>
#include <cmath>
#include <numeric>

namespace breccia::test {

namespace {

using List = Teuchos::ParameterList;

Values combine(double alpha, const Values& x, double beta, Values y) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = alpha * x[i] + beta * y[i];
  return y;
}

double dot(const Values& x, const Values& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); }

struct System {
  explicit System(int block_size = 2, const Layout& layout = {}) : a(small_reservoir(block_size)), spread(a, layout) {
    spread.set_values(a);
  }

  Values applied(const trilinos::Inverse& inverse, const Values& x, Teuchos::ETransp mode = Teuchos::NO_TRANS) const {
    MultiVector y = spread.on_domain({nans});
    inverse.apply(spread.on_range({x}), y, mode);
    return spread.whole(y);
  }

  HostMatrix a;
  Spread spread;
  Values u = random_values(a.size(), 1), v = random_values(a.size(), 2), w = random_values(a.size(), 3);
  Values zeros = Values(a.size()), nans = Values(a.size(), NAN);
};

class EachPreconditioner : public testing::TestWithParam<std::string> {};

TEST_P(EachPreconditioner, IsLinearAndHasATranspose) {
  const System s(GetParam() == "amg" ? 1 : 3);
  trilinos::Preconditioner m(s.spread.matrix());
  m.setParameters(List().set("precond", GetParam()));
  m.compute();
  EXPECT_EQ(name(m.options().precond), GetParam());
  EXPECT_EQ(s.applied(m, s.zeros), s.zeros);
  const Values mu = s.applied(m, s.u), mv = s.applied(m, s.v);
  EXPECT_GT(dot(mu, mu), 0);
  EXPECT_LE(relative_error(s.applied(m, combine(3, s.u, 1, s.v)), combine(3, mu, 1, mv)), 1e-11);
  EXPECT_NEAR(dot(s.applied(m, s.v, Teuchos::TRANS), s.u) / dot(s.v, mu), 1, 1e-9);
}

void check_operator_contract(const System& s, const trilinos::Inverse& m, Teuchos::ETransp mode, double error) {
  const Values mu = s.applied(m, s.u, mode), mv = s.applied(m, s.v, mode);
  const auto expect = [&](const MultiVector& y, int column, const Values& expected) {
    EXPECT_LE(relative_error(s.spread.whole(y, column), expected), error);
  };

  MultiVector y = s.spread.on_domain({s.w, s.u});
  m.apply(s.spread.on_range({s.u, s.v}), y, mode, -2, 0.5);
  expect(y, 0, combine(-2, mu, 0.5, s.w));
  expect(y, 1, combine(-2, mv, 0.5, s.u));

  y = s.spread.on_domain({s.nans});
  m.apply(s.spread.on_range({s.u}), y, mode, 2, 0);
  expect(y, 0, combine(2, mu, 0, s.zeros));

  y = s.spread.on_domain({s.w});
  m.apply(s.spread.on_range({s.nans}), y, mode, 0, 3);
  expect(y, 0, combine(3, s.w, 0, s.zeros));

  y = s.spread.on_domain({s.u});
  m.apply(y, y, mode);
  expect(y, 0, mu);

  y = s.spread.on_domain({s.v});
  m.apply(y, y, mode, 2, -1);
  expect(y, 0, combine(2, mv, -1, s.v));

  // Columns 0 and 2 go to columns 2 and 1 of the same array.
  y = s.spread.on_domain({s.u, s.nans, s.v});
  m.apply(*y.subView(Teuchos::tuple<std::size_t>(0, 2)), *y.subViewNonConst(Teuchos::tuple<std::size_t>(2, 1)), mode);
  expect(y, 0, s.u);
  expect(y, 1, mv);
  expect(y, 2, mu);
}

/// Checks the contract both ways, on vectors that are used in place and on ones that must move.
template <class Inverse>
void check_operator_contract(int block_size, const List& parameters, double error) {
  for (const Layout& layout : {Layout(), Layout{false, Deal::ids, Deal::ids, Deal::ids}}) {
    System s(block_size, layout);
    s.spread.renew();
    Inverse m(s.spread.matrix(), block_size);
    m.setParameters(parameters);
    m.initialize();  // before there are values
    s.spread.set_values(s.a);
    m.compute();
    EXPECT_EQ(m.getNumInitialize(), 1);
    for (const auto mode : {Teuchos::NO_TRANS, Teuchos::TRANS}) check_operator_contract(s, m, mode, error);
  }
}

TEST_P(EachPreconditioner, TakesAlphaBetaColumnsAndAliases) {
  check_operator_contract<trilinos::Preconditioner>(GetParam() == "amg" ? 1 : 2, List().set("precond", GetParam()),
                                                    1e-14);
}

INSTANTIATE_TEST_SUITE_P(All, EachPreconditioner, testing::Values("cpr", "amg", "ilu0", "dilu", "jacobi", "none"));

TEST(WholeSolver, TakesAlphaBetaColumnsAndAliases) {
  for (const std::string method : {"gmres", "bicgstab", "direct"}) {
    SCOPED_TRACE(method);
    List list;
    list.set("method", method).set("precond", std::string(method == "direct" ? "none" : "amg")).set("tolerance", 1e-9);
    check_operator_contract<trilinos::Solver>(1, list, 1e-6);
  }
}

TEST(Operators, RefuseVectorsOfAnotherShapeOnEveryRank) {
  const System s;
  trilinos::Preconditioner m(s.spread.matrix());
  m.compute();
  MultiVector y = s.spread.on_domain({s.u});
  EXPECT_THAT([&] { m.apply(s.spread.on_range({s.u, s.v}), y); }, refuses("2 columns, but the output has 1"));
  const auto comm = Tpetra::getDefaultComm();
  const std::size_t length = y.getLocalLength() + (comm->getRank() == ranks() - 1 ? 1 : 0);
  const MultiVector longer(Teuchos::rcp(new trilinos::Map(s.a.size() + 1, length, 0, comm)), 1);
  EXPECT_THAT([&] { m.apply(longer, y); }, refuses(text("on rank ", ranks() - 1)));
}

TEST(LifeCycle, InitializeNeedsOnlyTheGraphAndComputeTakesNewValues) {
  for (const bool blocks : {true, false}) {
    const Spread spread(small_reservoir(3), {blocks});
    trilinos::Solver solver(spread.matrix(), 3);
    EXPECT_FALSE(solver.isInitialized());
    solver.initialize();
    EXPECT_TRUE(solver.isInitialized());
    EXPECT_FALSE(solver.isComputed());
    const Values b = random_values(small_reservoir(3).size(), 1);
    MultiVector x = spread.on_domain({b});
    EXPECT_THAT([&] { solver.apply(x, x); }, refuses("call compute first"));
    if (!blocks) {
      EXPECT_THAT([&] { solver.compute(); }, refuses("the matrix is not fill complete"));
    }

    for (const unsigned seed : {1, 2, 3}) {
      const HostMatrix a = small_reservoir(3, seed);
      spread.set_values(a);
      solver.compute();
      solver.apply(spread.on_range({b}), x);
      EXPECT_LE(relative_residual(a, b, spread.whole(x)), 1e-8);
    }
    EXPECT_EQ(solver.getNumInitialize(), 1);
    EXPECT_EQ(solver.getNumCompute(), 3);
    EXPECT_EQ(solver.getNumApply(), 3);
    EXPECT_GT(solver.getInitializeTime() * solver.getComputeTime() * solver.getApplyTime(), 0);
  }
}

TEST(LifeCycle, SetMatrixKeepsTheAnalysisOfTheSameGraphOnly) {
  for (const bool blocks : {true, false}) {
    System s(2, {blocks});
    trilinos::Solver solver(Teuchos::null, 2);
    EXPECT_THAT([&] { solver.compute(); }, refuses("the matrix is null"));
    solver.setMatrix(s.spread.matrix());
    solver.compute();

    const HostMatrix next = small_reservoir(2, 7);
    s.spread.renew();
    s.spread.set_values(next);
    solver.setMatrix(s.spread.matrix());
    EXPECT_TRUE(solver.isInitialized());
    EXPECT_FALSE(solver.isComputed());
    solver.compute();
    EXPECT_LE(relative_residual(next, s.u, s.applied(solver, s.u)), 1e-8);

    const System other(2, {blocks, Deal::cells, Deal::cells, Deal::cells});
    solver.setMatrix(other.spread.matrix());
    EXPECT_FALSE(solver.isInitialized());
    solver.compute();
    EXPECT_LE(relative_residual(other.a, s.u, other.applied(solver, s.u)), 1e-8);
  }
}

TEST(WholeSolver, UsesTheGuessAndReportsOnEachColumn) {
  const System s(2, {false, Deal::runs, Deal::ids, Deal::cells});
  trilinos::Solver solver(s.spread.matrix(), 2);
  solver.compute();
  const Values b = multiply(s.a, s.u);
  MultiVector x = s.spread.on_domain({s.u, s.v, s.v, s.nans});
  const std::vector<Result> results = solver.solve(s.spread.on_range({b, s.zeros, s.nans, b}), x);
  ASSERT_EQ(results.size(), 4U);
  EXPECT_EQ(results[0].iterations, 0);
  EXPECT_EQ(s.spread.whole(x, 0), s.u);
  EXPECT_EQ(s.spread.whole(x, 1), s.zeros);
  EXPECT_EQ(results[2].status, Status::non_finite);
  EXPECT_EQ(results[3].status, Status::converged);
  EXPECT_NEAR(results[3].relative_residual, relative_residual(s.a, b, s.spread.whole(x, 3)), 1e-12);
}

TEST(WholeSolver, ApplyThrowsShortOfTheToleranceUnlessInexact) {
  const System s;
  trilinos::Solver solver(s.spread.matrix());
  List list;
  solver.setParameters(list.set("max_iterations", 3));
  solver.compute();
  EXPECT_THAT([&] { s.applied(solver, s.u); }, refuses("ran out of iterations"));
  solver.setParameters(list.set("inexact", true));
  solver.compute();
  EXPECT_LT(relative_residual(s.a, s.u, s.applied(solver, s.u)), 1);
  EXPECT_THAT([&] { s.applied(solver, s.nans); }, refuses("NaN"));
}

TEST(Operators, ASingularPivotOnOneRankIsReportedOnAll) {
  System s;
  s.a.for_each([](int i, int /*j*/, double& value) { value = i / 2 == 300 ? 0 : value; });
  s.spread.set_values(s.a);
  trilinos::Preconditioner m(s.spread.matrix());
  m.setParameters(List().set("precond", "ilu0"));
  m.compute();
  EXPECT_THAT([&] { s.applied(m, s.u); }, refuses("row 300"));
}

TEST(Parameters, TheValidListHasEveryOptionAndIsAccepted) {
  const auto valid = trilinos::valid_parameters();
  for (const OptionInfo& option : option_table())
    EXPECT_THAT(valid->getEntry(option.key).docString(), testing::HasSubstr(option.help));
  EXPECT_EQ(trilinos::Parameters(*valid), trilinos::Parameters());
}

TEST(Parameters, ComeAsNumbersOrStrings) {
  const trilinos::Parameters parameters(
      List().set("tolerance", 0.1 + 0.2).set("restart", "12").set("max_iterations", 1e6).set("block_size", 3LL));
  EXPECT_EQ(parameters.options.tolerance, 0.1 + 0.2);
  EXPECT_EQ(parameters.options.restart, 12);
  EXPECT_EQ(parameters.options.max_iterations, 1000000);
  EXPECT_EQ(parameters.block_size, 3);
}

TEST(Parameters, BadOnesAreRefusedAndChangeNothing) {
  const System s;
  trilinos::Solver solver(s.spread.matrix());
  solver.compute();
  const auto set = [&](const char* key, auto value) {
    return [&solver, key, value] { solver.setParameters(List().set(key, value)); };
  };
  EXPECT_THAT(set("Tolerance", 1e-3), refuses("unknown option 'Tolerance'; the options are block_size, inexact, "));
  EXPECT_THAT(set("tolerance", 2.0), refuses("tolerance is '2'"));
  EXPECT_THAT(set("restart", 2.5), refuses("restart is '2.5'"));
  EXPECT_THAT(set("precond", "ILUT"), refuses("one of auto, cpr"));
  EXPECT_THAT(set("precond", List()), refuses("is a sublist"));
  EXPECT_THAT(set("block_size", 0), refuses("block_size is '0'"));
  EXPECT_THAT(set("inexact", "perhaps"), refuses("true or false"));
  solver.setParameters(List());
  EXPECT_TRUE(solver.isComputed());

  set("block_size", 3)();
  EXPECT_THAT([&] { solver.compute(); }, refuses("has blocks of 2"));
  set("precond", "amg")();
  EXPECT_THAT([&] { solver.initialize(); }, refuses("amg"));
  set("precond", "dilu")();
  solver.compute();
  EXPECT_LE(relative_residual(s.a, s.u, s.applied(solver, s.u)), 1e-8);
}

}  // namespace

}  // namespace breccia::test
