// CG, the direct method, transposed solves, and the ways to watch or stop a solve.
#include <breccia/tests/solvers/fixtures.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <cmath>

namespace breccia::test {
namespace {

template <class Scalar>
class Methods : public testing::Test {};
TYPED_TEST_SUITE(Methods, Scalars, );

TYPED_TEST(Methods, CgSolvesDefiniteMatricesOfEveryBlockSize) {
  for (const int block_size : block_sizes)
    for (const char* precond : {"auto", "amg", "ilu0", "dilu", "jacobi", "none"})
      for (const double sign : {1.0, -1.0}) {
        if (precond == std::string("amg") && block_size > 1) continue;
        HostMatrix host = definite_matrix(9, block_size);
        for (double& value : host.values) value *= sign;
        const Solved solved = solve_checked<TypeParam>(host, random_values(host.size(), 1),
                                                       options_of({{"method", "cg"}, {"precond", precond}}));
        EXPECT_EQ(solved.status, Status::converged) << solved.message << ", block size " << block_size;
      }
}

TEST(Cg, TakesAsFewIterationsAsGmresWithoutRestarts) {
  const HostMatrix host = definite_matrix(24, 1);
  const Values b = random_values(host.size(), 1);
  for (const char* precond : {"amg", "ilu0"}) {
    const int best =
        solve_checked(host, b, options_of({{"method", "gmres"}, {"restart", "200"}, {"precond", precond}})).iterations;
    EXPECT_LE(solve_checked(host, b, options_of({{"method", "cg"}, {"precond", precond}})).iterations, 1.15 * best + 1);
  }
  Solver<double> solver(upload(host), options_of({{"method", "cg"}}));
  solver.update();
  EXPECT_EQ(solver.options().precond, Precond::amg);
}

TEST(Cg, IsHonestAboutAnUnsymmetricMatrix) {
  const HostMatrix host = random_matrix(200, 3, 1);
  const Solved solved =
      solve_checked(host, random_values(host.size(), 1), options_of({{"method", "cg"}, {"precond", "none"}}));
  EXPECT_NE(solved.status, Status::converged);
  EXPECT_THAT(solved.message, testing::HasSubstr("symmetric"));
}

TEST(Pairings, ThatMakeNoSenseAreRefusedAtConstruction) {
  const BlockMatrix<double> a = upload(mild_reservoir(2));
  const auto with = [&](const char* method, const char* precond) {
    return [=] { return Solver<double>(a, options_of({{"method", method}, {"precond", precond}})); };
  };
  EXPECT_THAT(with("cg", "cpr"), refuses("cg needs a symmetric preconditioner"));
  EXPECT_THAT(with("cg", "amg"), refuses("amg is for scalar matrices"));
  EXPECT_THAT(with("direct", "ilu0"), refuses("takes no preconditioner"));
}

TEST(Direct, PivotsBetweenRowsAndNeedsNoDiagonal) {
  const HostMatrix host = compress(1, {{{1, {2.0}}}, {{2, {3.0}}}, {{0, {4.0}}}});
  const Solved solved = solve_checked(host, {2, 6, 12}, options_of({{"method", "direct"}}));
  EXPECT_EQ(solved.iterations, 1);
  EXPECT_THAT(solved.x, testing::Pointwise(testing::DoubleNear(1e-14), Values{3, 1, 2}));
}

TEST(Direct, SaysThatAMatrixIsSingular) {
  const Solved solved =
      solve_checked(from_dense({{1, 0, 0}, {0, 1, 2}, {0, 2, 4}}), {1, 1, 1}, options_of({{"method", "direct"}}));
  EXPECT_EQ(solved.status, Status::singular_block);
  EXPECT_THAT(solved.failed_row.value_or(-1), testing::AnyOf(1, 2));
}

TEST(Retrying, GoodValuesAfterSingularOnesNeedNoUpdate) {
  const HostMatrix host = mild_reservoir(2);
  const Values b = random_values(host.size(), 1);
  for_each_pairing(2, [&](const Options& options) {
    BlockMatrix<double> a(2, host.offsets, host.columns);
    Solver<double> solver(a, options);
    Values x(b.size());
    EXPECT_NE(solver.solve(b, x).status, Status::converged);
    a.set_values(host.values);
    EXPECT_EQ(solver.solve(b, x).status, Status::converged);
  });
}

TYPED_TEST(Methods, TransposedSolvesAgreeWithTheTransposedMatrix) {
  for (const int block_size : block_sizes) {
    HostMatrix host = mild_reservoir(block_size);
    host.values = rounded<TypeParam>(host.values);
    const std::vector<Well> wells = mixed_wells(host, 1);
    const HostMatrix whole = assembled(host, wells), adjoint = transposed(whole);
    const Values b = rounded<TypeParam>(random_values(host.size(), 1));
    for_each_pairing(block_size, [&](const Options& options) {
      Solver<TypeParam> solver(upload<TypeParam>(host), options);
      solver.set_wells(wells);
      std::vector<TypeParam> x(b.size()), y(b.size());
      EXPECT_EQ(solver.solve_transposed(convert<TypeParam>(b), x).status, Status::converged);
      EXPECT_EQ(solver.solve(convert<TypeParam>(b), y).status, Status::converged);
      EXPECT_LE(relative_residual(adjoint, b, convert<double>(x)), 1.01 * *solver.options().tolerance);
      EXPECT_LE(relative_residual(whole, b, convert<double>(y)), 1.01 * *solver.options().tolerance);
    });
  }
}

TEST(Transposed, SolvesTakeCprFewIterationsAndSeeNewValuesWithoutAnUpdate) {
  const Values b = random_values(2 * 20 * 16 * 10, 1);
  BlockMatrix<double> a = upload(reservoir_matrix({20, 16, 10, 2, 1, 1, 1e-2, 1.0}));
  Solver<double> solver(a);
  for (const unsigned seed : {1, 2, 3}) {
    const HostMatrix host = reservoir_matrix({20, 16, 10, 2, 1, seed, 1e-2, 1.0});
    a.set_values(host.values);
    if (seed < 3) solver.update();
    Values x(b.size());
    const Result result = solver.solve_transposed(b, x);
    EXPECT_EQ(result.status == Status::converged, relative_residual(transposed(host), b, x) <= 1e-8);
    EXPECT_TRUE(seed == 3 || (result.status == Status::converged && result.iterations <= 25)) << result.iterations;
  }
}

// In both, the residual of some equations counts for 1e7 times that of the others, and GMRES stalls.
TEST(Transposed, SolvesTakeFewIterationsWhereUnknownsAreInFarApartUnits) {
  const HostMatrix host = reservoir_matrix({20, 16, 10, 2, 1, 1, 1e-3, 1e7});
  const Values b = random_values(host.size(), 1);
  Values x(b.size());
  Solver<double> solver(upload(host), options_of({{"tolerance", "1e-3"}}));
  EXPECT_LE(solver.solve_transposed(b, x).iterations, 20);
  EXPECT_LE(relative_residual(transposed(host), b, x), 1.01e-3);
}

TEST(Retries, TakeBicgstabAndKeepCprWhereEquationsAreInFarApartUnits) {
  HostMatrix host = reservoir_matrix({20, 16, 10, 2, 1, 1, 1e-3});
  host.for_each([](int row, int /*column*/, double& value) { value *= row % 2 == 0 ? 1e-7 : 1; });
  const Values b = random_values(host.size(), 1);
  for (const char* precision : {"auto", "full"}) {
    Solver<double> solver(upload(host), options_of({{"tolerance", "1e-3"}, {"precision", precision}}));
    EXPECT_EQ(solve_checked(solver, host, b).status, Status::converged);
    EXPECT_LE(solve_checked(solver, host, b).iterations, 30);
    EXPECT_EQ(solver.options().precond, Precond::cpr);
  }
}

TEST(Monitoring, TheHistoryAndTheCallbackFollowEveryIteration) {
  const HostMatrix host = definite_matrix(8, 2);
  const Values b = random_values(host.size(), 1);
  for (const char* method : {"bicgstab", "gmres", "cg", "direct"}) {
    Solver<double> solver(upload(host), options_of({{"method", method}}));
    Values heard{1};
    solver.set_callback([&](int iteration, double residual) {
      EXPECT_EQ(iteration, heard.size());
      heard.push_back(residual);
      return true;
    });
    const Solved solved = solve_checked(solver, host, b);
    ASSERT_EQ(solved.history.size(), solved.iterations + 1) << method;
    EXPECT_EQ(solved.history.back(), solved.relative_residual);
    EXPECT_THAT(heard, testing::Pointwise(testing::DoubleNear(1e-7), solved.history)) << method;
  }
}

TEST(Monitoring, TheCallbackStopsASolveAtItsBestIterateOrThrowsThrough) {
  const HostMatrix host = definite_matrix(8, 2);
  const Values b = random_values(host.size(), 1);
  for (const char* method : {"bicgstab", "gmres", "cg"}) {
    Solver<double> solver(upload(host), options_of({{"method", method}, {"precond", "dilu"}}));
    solver.set_callback([](int iteration, double /*residual*/) { return iteration < 3; });
    const Solved solved = solve_checked(solver, host, b);
    EXPECT_EQ(solved.status, Status::stopped);
    EXPECT_EQ(solved.iterations, 3);
    EXPECT_LT(solved.relative_residual, 0.5);
    solver.set_callback([](int /*iteration*/, double /*residual*/) -> bool { fail("enough"); });
    EXPECT_THAT([&] { solve_checked(solver, host, b); }, refuses("enough"));
    solver.set_callback({});
    EXPECT_EQ(solve_checked(solver, host, b).status, Status::converged);
  }
}

TEST(Monitoring, CriteriaChangeBetweenSolvesAndAGuessCanBeIgnored) {
  const HostMatrix host = mild_reservoir(2);
  const Values b = random_values(host.size(), 1);
  Solver<double> solver(upload(host));
  Solved tight = solve_checked(solver, host, b);
  solver.set_criteria(1e-2, 0, 50);
  EXPECT_THAT([&] { solver.set_criteria(2, 0, 50); }, refuses("tolerance"));
  const Solved loose = solve_checked(solver, host, b);
  EXPECT_LT(loose.iterations, tight.iterations);
  solver.solve(b, tight.x, Guess::zero);
  EXPECT_EQ(tight.x, loose.x);
  EXPECT_EQ(solver.rebuilds(), 1);
}

TEST(Monitoring, AnAbsoluteToleranceEndsASolveSooner) {
  HostMatrix host = mild_reservoir(2);
  Values b(host.size()), x(b.size());
  b[7] = 1000;
  const auto solve = [&](const char* absolute) {
    x.assign(b.size(), 0);
    return Solver<double>(upload(host), options_of({{"absolute_tolerance", absolute}, {"precond", "jacobi"}}))
        .solve(b, x);
  };
  EXPECT_EQ(solve("1").status, Status::converged);
  EXPECT_THAT(relative_residual(host, b, x), testing::AllOf(testing::Le(1e-3), testing::Gt(1e-6)));
  EXPECT_EQ(solve("1000").iterations, 0);
  host.values[0] = NAN;
  EXPECT_EQ(solve("1000").status, Status::non_finite);
}

}  // namespace
}  // namespace breccia::test
