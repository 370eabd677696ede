#include <breccia/tests/solvers/fixtures.hpp>
#include <cmath>

namespace breccia::test {
namespace {

template <class Scalar>
class Solving : public testing::Test {};
TYPED_TEST_SUITE(Solving, Scalars, );

TYPED_TEST(Solving, EveryPairingAgreesWithUmfpackForEveryBlockSize) {
  for (const int block_size : block_sizes) {
    const HostMatrix host = mild_reservoir(block_size);
    const Values b = random_values(host.size(), 1);
    const Values exact = direct_solve(host, b);
    for_each_pairing(block_size, [&](const Options& options) {
      const Solved solved = solve_checked<TypeParam>(host, b, options);
      EXPECT_EQ(solved.status, Status::converged) << solved.message;
      EXPECT_LT(relative_error(solved.x, exact), sizeof(TypeParam) == 8 ? 1e-6 : 0.05);
    });
  }
}

TYPED_TEST(Solving, DefaultsFindThePressureAndTakeFewIterations) {
  for (const int block_size : block_sizes) {
    const HostMatrix host = reservoir_matrix({20, 16, 10, block_size, block_size / 2});
    Solver<TypeParam> solver(upload<TypeParam>(host));
    const Solved solved = solve_checked(solver, host, random_values(host.size(), 1));
    EXPECT_EQ(solved.status, Status::converged) << solved.message;
    EXPECT_LE(solved.iterations, 22);
    EXPECT_EQ(solver.options().precond, Precond::cpr);
    EXPECT_EQ(solver.options().precision, Precision::mixed);
    EXPECT_EQ(solver.options().pressure_index, block_size / 2);
    EXPECT_EQ(solver.options().tolerance, sizeof(TypeParam) == 8 ? 1e-8 : 1e-3);
    EXPECT_NEAR(std::pow(solved.convergence_rate, solved.iterations) / solved.relative_residual, 1, 1e-9);
  }
}

TEST(Solver, DefaultsTakeIlu0WhereThereIsNoPressure) {
  const HostMatrix host = random_matrix(2000, 3, 1);
  Solver<double> solver(upload(host));
  EXPECT_EQ(solve_checked(solver, host, random_values(host.size(), 1)).status, Status::converged);
  EXPECT_EQ(solver.options().precond, Precond::ilu0);
  EXPECT_EQ(solver.options().method, Method::bicgstab);
}

TEST(Solver, EveryVariantOfCprConverges) {
  const HostMatrix host = reservoir_matrix({20, 16, 10, 3, 1});
  const Values b = random_values(host.size(), 1);
  for (const auto& [key, value] : std::map<std::string, std::string>{{"smoother", "ilu0"},
                                                                     {"ordering", "natural"},
                                                                     {"precision", "full"},
                                                                     {"restart", "2"},
                                                                     {"method", "bicgstab"}}) {
    Options options;
    options.set(key, value);
    const Solved solved = solve_checked(host, b, options);
    EXPECT_EQ(solved.status, Status::converged) << key;
    EXPECT_LE(solved.iterations, 40) << key;
  }
}

TEST(Solver, GmresEndsWithinTheSizeOfTheMatrix) {
  const HostMatrix host = random_matrix(5, block_sizes.back(), 1);
  Options options;
  options.method = Method::gmres;
  options.precond = Precond::none;
  const Solved solved = solve_checked(host, random_values(host.size(), 1), options);
  EXPECT_EQ(solved.status, Status::converged);
  EXPECT_LE(solved.iterations, host.size());
}

TEST(Solver, DeviceArraysHostArraysAndASecondRunGiveTheSameBits) {
  const HostMatrix host = reservoir_matrix({40, 40, 30, 2, 1});
  const Values b = random_values(host.size(), 1);
  const Values first = solve_checked(host, b).x;

  Solver<double> solver(upload(host));
  const auto x = upload<double>(Values(host.size()));
  const Result result = solver.solve(upload<double>(b), x);  // with no update before it
  EXPECT_EQ(download(x), first);
  EXPECT_GT(result.update_seconds, 0);
  EXPECT_GT(result.solve_seconds, 0);
  EXPECT_GT(solver.analyse_seconds(), 0);
}

TEST(Solver, TheSolutionMayOverwriteTheRightHandSide) {
  const HostMatrix host = mild_reservoir(2);
  const Values b = random_values(host.size(), 1);
  const auto x = upload<double>(b);
  EXPECT_EQ(Solver<double>(upload(host)).solve(x, x).status, Status::converged);
  EXPECT_LE(relative_residual(host, b, download(x)), 1e-8);
}

#if defined(KOKKOS_ENABLE_CUDA)
TEST(Solver, WorksOnTheCallersStream) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  {
    const HostMatrix host = reservoir_matrix({40, 40, 30, 2, 1});
    const Values b = random_values(host.size(), 1);
    BlockMatrix<double> a(2, host.offsets, host.columns, ExecutionSpace(stream));
    a.set_values(host.values);
    Solver<double> solver(a);
    EXPECT_EQ(solve_checked(solver, host, b).x, solve_checked(host, b).x);
  }
  cudaStreamDestroy(stream);
}
#endif

TEST(Memory, RunningOutIsBadAlloc) { EXPECT_THROW(allocate<double>("too_much", std::size_t(1) << 50), std::bad_alloc); }

TEST(Solver, RefusesBadInputAndStaysUsable) {
  const HostMatrix host = mild_reservoir(2);
  const BlockMatrix<double> a = upload(host);
  const auto with = [&](const auto& change) {
    return [&a, change] {
      Options options;
      change(options);
      return Solver<double>(a, options);
    };
  };
  EXPECT_THAT(with([](Options& o) { o.precond = Precond::amg; }), refuses("block size is 2"));
  EXPECT_THAT(with([](Options& o) { o.pressure_index = 2; }), refuses("pressure_index is 2"));
  EXPECT_THAT(with([](Options& o) { o.tolerance = NAN; }), refuses("tolerance"));
  EXPECT_THAT(with([](Options& o) { o.tolerance = 0; }), refuses("tolerance"));
  EXPECT_THAT(with([](Options& o) { o.max_iterations = -1; }), refuses("max_iterations"));
  EXPECT_THAT(with([](Options& o) { o.set("tol", "1e-3"); }), refuses("method, precond, tolerance"));
  EXPECT_THAT(with([](Options& o) { o.set("restart", "3x"); }), refuses("'3x'"));
  EXPECT_THAT(with([](Options& o) { o.set("method", "lu"); }), refuses("bicgstab, gmres"));

  Solver<double> solver(a);
  Values shorter(host.size() - 1), x(host.size());
  EXPECT_THAT([&] { solver.solve(shorter, x); }, refuses("right-hand side has 239"));
  EXPECT_THAT([&] { solver.solve(x, shorter); }, refuses("x has 239"));
  EXPECT_EQ(solve_checked(solver, host, random_values(host.size(), 1)).status, Status::converged);
}

}  // namespace
}  // namespace breccia::test
