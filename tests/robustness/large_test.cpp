// Systems of a million cells and more. The disabled tests need a GPU of their own, of 80 GB, and 64 GB on the host.
#include <breccia/tests/solvers/fixtures.hpp>

namespace breccia::test {
namespace {

TEST(Large, AMillionCellsGiveTheSameBitsTwice) {
  const HostMatrix host = reservoir_matrix({100, 100, 100, 2, 1, 1, 0.1});
  const Values b = random_values(host.size(), 1);
  const Options options = options_of({{"tolerance", "1e-4"}});
  const Solved first = solve_checked(host, b, options);
  EXPECT_EQ(first.status, Status::converged);
  EXPECT_TRUE(first.x == solve_checked(host, b, options).x);
}

TEST(Large, DISABLED_TheMatrixAndItsFactorsEachHoldOver2To31Values) {
  const HostMatrix host = reservoir_matrix({220, 220, 220, 6, 1, 1, 0.1});
  ASSERT_GT(host.values.size() - std::size_t(host.size()) * 6, std::size_t(1) << 31);
  const Values b = random_values(host.size(), 1);
  Solver<double> solver(upload(host));
  Solved solved{{}, Values(b.size())};
  static_cast<Result&>(solved) = solver.solve(b, solved.x);
  EXPECT_EQ(solved.status, Status::converged);
  expect_honest(solved, host, b, solver.options());
  RecordProperty("values", text(host.values.size()));
  RecordProperty("iterations", solved.iterations);
  RecordProperty("residual", text(solved.relative_residual));
  RecordProperty("metrics", solver.metrics().json());
}

TEST(Large, DISABLED_AFullGpuIsAnErrorThatTheSolverSurvives) {
  if (!on_gpu) GTEST_SKIP() << "this fills a GPU's memory";
  const HostMatrix host = reservoir_matrix({100, 100, 50, 2, 1, 1, 0.1});
  const Values b = random_values(host.size(), 1);
  solve_checked(host, b);  // loads the kernels, which takes memory that is not breccia's to ask for
  Solver<double> solver(upload(host));
  std::vector<Vector<char>> ballast;
  for (const std::size_t bytes : {1 << 30, 1 << 23}) {
    const auto take_all = [&] {
      while (true) ballast.push_back(allocate<char>("ballast", bytes));
    };
    EXPECT_THROW(take_all(), std::bad_alloc);
  }
  int failures = 0;
  for (bool solved = false; !solved;) {
    try {
      EXPECT_EQ(solve_checked(solver, host, b).status, Status::converged);
      solved = true;
    } catch (const std::bad_alloc&) {
      ++failures;
      ballast.pop_back();
    }
  }
  EXPECT_GT(failures, 0);
}

}  // namespace
}  // namespace breccia::test
