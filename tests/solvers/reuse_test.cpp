#include <breccia/solvers/reuse_policy.hpp>
#include <breccia/tests/solvers/fixtures.hpp>
#include <breccia/tests/support/allocations.hpp>
#include <cmath>

namespace breccia::test {
namespace {

constexpr double one_millionth = 1e-6;

TEST(ReusePolicy, KeepsEverythingWhileThePaceHolds) {
  ReusePolicy policy(4, 20);
  for (int system = 0; system < 100; ++system) {
    policy.solved(system % 2 == 0 ? 10 : 5, system % 2 == 0 ? one_millionth : 1e-3);
    ASSERT_EQ(policy.advice(), Reuse::coarse_levels);
    policy.updated(Reuse::coarse_levels);
  }
  EXPECT_NEAR(policy.patience(one_millionth), 15 + 4, 1);
}

TEST(ReusePolicy, RenewsEachPartOnceItHasLostItsCost) {
  ReusePolicy policy(4, 20);
  const auto step = [&](Reuse reused, int iterations) {
    policy.updated(reused);
    policy.solved(iterations, one_millionth);
    return policy.advice();
  };
  for (const Reuse reused : {Reuse::nothing, Reuse::structure, Reuse::structure}) step(reused, 10);
  EXPECT_EQ(step(Reuse::coarse_levels, 13), Reuse::coarse_levels);
  EXPECT_EQ(step(Reuse::coarse_levels, 13), Reuse::structure);
  EXPECT_EQ(step(Reuse::structure, 30), Reuse::coarse_levels);
  EXPECT_EQ(step(Reuse::structure, 30), Reuse::nothing);
  EXPECT_EQ(step(Reuse::nothing, 30), Reuse::coarse_levels);
}

class Sequence : public testing::Test {
 protected:
  Solved next(const HostMatrix& host) {
    a_.set_values(host.values);
    Solved solved = solve_checked(solver_, host, b_);
    EXPECT_EQ(solved.status, Status::converged);
    return solved;
  }

  Reservoir rock_{20, 16, 10, 2, 1};
  HostMatrix first_ = reservoir_matrix(rock_);
  Values b_ = random_values(first_.size(), 1);
  BlockMatrix<double> a_ = upload(first_);
  Solver<double> solver_{a_};
};

TEST_F(Sequence, SmallChangesKeepTheGrids) {
  const int fresh = next(first_).iterations;
  for (int system = 0; system < 10; ++system) {
    rock_.compressibility *= 0.7;
    EXPECT_LE(next(reservoir_matrix(rock_)).iterations, fresh + 8);
  }
  EXPECT_EQ(solver_.rebuilds(), 1);
}

TEST_F(Sequence, UnrelatedValuesCostLittleMoreThanAFreshSolver) {
  next(first_);
  for (const double unit : {1e-6, 1e-30, 1e10}) {
    ++rock_.seed;
    rock_.pressure_unit = unit;
    const HostMatrix host = reservoir_matrix(rock_);
    EXPECT_LE(next(host).iterations, 2 * solve_checked(host, b_).iterations) << unit;
  }
}

TEST_F(Sequence, AFailureOnKeptDataIsRetriedFresh) {
  next(first_);
  next(first_);
  // No update sees these values, so only the solve can notice.
  ++rock_.seed;
  const HostMatrix host = reservoir_matrix(rock_);
  a_.set_values(host.values);
  Values x(b_.size());
  const Result result = solver_.solve(b_, x);
  EXPECT_EQ(result.status, Status::converged);
  EXPECT_LT(result.iterations, 120);
  EXPECT_LE(relative_residual(host, b_, x), 1e-8);
}

TEST_F(Sequence, ThePressureIsFoundOnceTheValuesShowIt) {
  Solver<double> early(a_);
  a_.set_values(Values(first_.values.size()));
  early.update();
  a_.set_values(first_.values);
  EXPECT_EQ(solve_checked(early, first_, b_).status, Status::converged);
  EXPECT_EQ(early.options().precond, Precond::cpr);
  EXPECT_EQ(early.options().pressure_index, 1);
}

TEST_F(Sequence, ATightLimitThatSolvesMeetCausesNoRebuilds) {
  Options options;
  options.max_iterations = next(first_).iterations + 1;
  Solver<double> tight(a_, options);
  for (int system = 0; system < 3; ++system) EXPECT_EQ(solve_checked(tight, first_, b_).status, Status::converged);
  EXPECT_EQ(tight.rebuilds(), 1);

  // One that runs out on kept data has no iterations left to retry with, so the next starts afresh.
  ++rock_.seed;
  a_.set_values(reservoir_matrix(rock_).values);
  Values x(b_.size());
  EXPECT_EQ(tight.solve(b_, x).status, Status::iteration_limit);
  a_.set_values(first_.values);
  tight.update();
  EXPECT_EQ(tight.rebuilds(), 2);
}

TEST_F(Sequence, AWarmSolverAllocatesNothing) {
  next(first_);
  const auto steps = [&] {
    for (const double factor : {1.0, 1.8, 1.0}) {  // which makes it recompute the coarse matrices
      HostMatrix host = first_;
      for (double& value : host.values) value *= factor;
      next(host);
    }
  };
  EXPECT_EQ(allocations_in(steps), 0);
  EXPECT_EQ(allocations_in([] { allocate<int>("counted", 1); }), 1);
}

}  // namespace
}  // namespace breccia::test
