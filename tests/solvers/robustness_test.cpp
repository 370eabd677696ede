// Each test covers a kind of fault, for every method and preconditioner.
#include <breccia/tests/solvers/fixtures.hpp>
#include <cmath>

namespace breccia::test {
namespace {

/// Calls `check(matrix, b, options)` for a scalar and a block matrix, with every pairing.
template <class Check>
void for_each_case(const Check& check) {
  for (const int block_size : {1, 3}) {
    const HostMatrix host = mild_reservoir(block_size);
    for_each_pairing(block_size, [&](const Options& options) { check(host, random_values(host.size(), 1), options); });
  }
}

TEST(FalseConvergence, AToleranceBelowRoundingIsNeverClaimed) {
  for_each_case([](const HostMatrix& host, const Values& b, Options options) {
    options.tolerance = 1e-25;
    const Solved solved = solve_checked(host, b, options);
    EXPECT_THAT(solved.status, testing::AnyOf(Status::breakdown, Status::iteration_limit));
    EXPECT_LT(solved.relative_residual, 1e-12);
  });
}

TEST(FalseConvergence, AnInconsistentSystemIsNeverSolved) {
  const HostMatrix closed = reservoir_matrix({6, 5, 4, 1, 0, 1, 0.0, 1.0});
  for_each_pairing(1, [&](Options options) {
    options.max_iterations = 60;
    Solver<double> solver(upload(closed), options);
    Values x(closed.size());
    EXPECT_NE(solver.solve(Values(x.size(), 1), x).status, Status::converged);
  });
}

TEST(FalseConvergence, ValuesChangedSinceTheUpdateStillCount) {
  for_each_case([](HostMatrix host, const Values& b, const Options& options) {
    BlockMatrix<double> a = upload(host);
    Solver<double> solver(a, options);
    solver.update();
    for (double& value : host.values) value *= 1.5;
    a.set_values(host.values);
    Values x(b.size());
    EXPECT_EQ(solver.solve(b, x).status, Status::converged);
    EXPECT_LE(relative_residual(host, b, x), 1e-8);
  });
}

TEST(TrivialSystems, TakeNoIterations) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    const Solved zero = solve_checked(host, Values(b.size()), options, b);
    EXPECT_EQ(zero.status, Status::converged);
    EXPECT_EQ(zero.iterations, 0);
    EXPECT_THAT(zero.x, testing::Each(0.0));

    const Values exact = direct_solve(host, b);
    const Solved guessed = solve_checked(host, b, options, exact);
    EXPECT_EQ(guessed.iterations, 0);
    EXPECT_EQ(guessed.x, exact);
  });
}

TEST(TrivialSystems, EmptyAndDiagonalMatricesAreSolved) {
  for_each_pairing(1, [](const Options& options) {
    EXPECT_EQ(solve_checked(HostMatrix{}, {}, options).status, Status::converged);
    for (const int n : {1, 200}) {
      BlockRows rows(n);
      for (int i = 0; i < n; ++i) rows[i][i] = {-2};
      const Solved solved = solve_checked(compress(1, rows), random_values(n, 1), options);
      EXPECT_EQ(solved.status, Status::converged);
      EXPECT_LE(solved.iterations, 2);
    }
  });
}

TEST(TrivialSystems, AUselessGuessIsDropped) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    const Values expected = solve_checked(host, b, options).x;
    for (const double guess : {1e30, double(NAN)})
      EXPECT_EQ(solve_checked(host, b, options, Values(b.size(), guess)).x, expected);
  });
}

TEST(Units, OfTheWholeMatrixOrOfBChangeNothing) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    const int iterations = solve_checked(host, b, options).iterations;
    for (const auto& [a_exponent, b_exponent] : {std::pair(0, 900), {0, -900}, {600, 0}, {-600, -700}}) {
      HostMatrix scaled = host;
      Values scaled_b = b;
      for (double& value : scaled.values) value = std::ldexp(value, a_exponent);
      for (double& value : scaled_b) value = std::ldexp(value, b_exponent);
      const Solved solved = solve_checked(scaled, scaled_b, options);
      EXPECT_EQ(solved.status, Status::converged);
      EXPECT_EQ(solved.iterations, iterations);
    }
  });
}

TEST(Units, OfAnEquationOrAnUnknownBreakNoPreconditioner) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    if (options.precond == Precond::none || host.block_size == 1) return;
    for (const double unit : {1e-60, 1e-12, 1e12, 1e60})  // past the range of float, too
      for (const int which : {0, 2})
        for (const bool equation : {true, false}) {
          HostMatrix scaled = host;
          Values scaled_b = b;
          scaled.for_each([&](int i, int j, double& value) { value *= (equation ? i : j) % 3 == which ? unit : 1; });
          for (int i = which; equation && i < host.size(); i += 3) scaled_b[i] *= unit;
          const Solved solved = solve_checked(scaled, scaled_b, options);
          EXPECT_EQ(solved.status, Status::converged) << unit << (equation ? " on equation " : " on unknown ") << which;
        }
  });
}

TEST(Units, OfEachRowAndColumnBreakNoDefaultSolve) {
  for (const int block_size : {1, 3})
    for (const bool rows : {true, false}) {
      HostMatrix host = reservoir_matrix({12, 10, 6, block_size});
      Values b = random_values(host.size(), 1);
      Values units = random_values(host.size(), 2);
      for (double& unit : units) unit = std::pow(10, 4 * unit);
      host.for_each([&](int i, int j, double& value) { value *= units[rows ? i : j]; });
      for (int i = 0; rows && i < host.size(); ++i) b[i] *= units[i];
      const Solved solved = solve_checked(host, b);
      EXPECT_EQ(solved.status, Status::converged) << solved.message;
      EXPECT_LT(solved.iterations, 200) << "block size " << block_size << (rows ? ", rows" : ", columns");
    }
}

TEST(Units, RowsOfUnrelatedSizesLeaveMultigridFast) {
  for (const int block_size : {1, 3}) {
    HostMatrix host = reservoir_matrix({20, 16, 10, block_size});
    Values b = random_values(host.size(), 1);
    const Values exponents = random_values(host.rows(), 2);
    host.for_each([&](int i, int /*j*/, double& value) { value *= std::pow(10, 3 * exponents[i / block_size]); });
    for (int i = 0; i < host.size(); ++i) b[i] *= std::pow(10, 3 * exponents[i / block_size]);
    Solver<double> solver(upload(host));
    const Solved solved = solve_checked(solver, host, b);
    EXPECT_EQ(solved.status, Status::converged);
    EXPECT_LT(solved.iterations, 50);
    EXPECT_EQ(solver.options().precond, Precond::cpr);
  }
}

TEST(Failures, ANearlyIncompressibleReservoirStallsNoMethod) {
  const HostMatrix host = reservoir_matrix({16, 16, 8, 2, 1, 1, 1e-8});
  for (const Precond precond : {Precond::cpr, Precond::ilu0}) {
    Options options;
    options.precond = precond;
    options.tolerance = 1e-3;
    const Solved solved = solve_checked(host, random_values(host.size(), 1), options);
    EXPECT_EQ(solved.status, Status::converged);
    EXPECT_LT(solved.iterations, precond == Precond::cpr ? 20 : 120);
  }
}

TEST(Failures, TheDefaultFallsBackOnIlu0WhereMultigridDiverges) {
  HostMatrix host = reservoir_matrix({48, 48, 1, 1});
  host.for_each([](int i, int j, double& value) { value = i == j ? 4 - 0.4 : -1; });  // a Helmholtz equation
  Options options;
  options.ordering = Ordering::natural;
  options.max_iterations = 2000;
  Solver<double> solver(upload(host), options);
  EXPECT_EQ(solve_checked(solver, host, random_values(host.size(), 1)).status, Status::converged);
  EXPECT_EQ(solver.options().precond, Precond::ilu0);
}

TEST(Failures, BicgstabReturnsItsBestIterate) {
  const HostMatrix host = reservoir_matrix({12, 10, 6, 1});
  Options options;
  options.precond = Precond::jacobi;
  double best = 1;
  for (options.max_iterations = 1; options.max_iterations < 40; ++options.max_iterations) {
    const double residual = solve_checked(host, random_values(host.size(), 1), options).relative_residual;
    EXPECT_LE(residual, best * (1 + 1e-9));
    best = residual;
  }
  EXPECT_LT(best, 0.5);
}

TEST(Failures, HaveTheirOwnStatusAndLeaveTheSolverUsable) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    BlockMatrix<double> a = upload(host);
    Solver<double> solver(a, options);
    const auto expect = [&](const HostMatrix& faulty, const Values& rhs, Status status, std::optional<int> row) {
      a.set_values(faulty.values);
      const Solved failed = solve_checked(solver, faulty, rhs);
      EXPECT_EQ(failed.status, status) << failed.message;
      EXPECT_EQ(failed.failed_row, row);
      EXPECT_THAT(failed.x, testing::Each(testing::Not(testing::IsNan())));
      a.set_values(host.values);
      EXPECT_EQ(solve_checked(solver, host, b).status, Status::converged);
      const bool multigrid = options.precond == Precond::cpr || options.precond == Precond::amg;
      EXPECT_EQ(solver.options().precision, multigrid ? Precision::mixed : Precision::full);
    };
    for (const double poison : {NAN, INFINITY}) {
      HostMatrix faulty = host;
      faulty.at(host.offsets[17], 0, 0) = poison;
      expect(faulty, b, Status::non_finite, 17);
      expect(faulty, Values(b.size()), Status::non_finite, 17);
      Values rhs = b;
      rhs[23 * host.block_size] = poison;
      expect(host, rhs, Status::non_finite, 23);
    }
    if (options.precond == Precond::none || options.precond == Precond::amg) return;
    HostMatrix singular = host;
    singular.for_each([&](int i, int /*j*/, double& value) { value = i == 31 * host.block_size ? 0 : value; });
    expect(singular, b, Status::singular_block, 31);
  });
}

TEST(Failures, TheIterationLimitHoldsThroughRetries) {
  for_each_case([](const HostMatrix& host, const Values& b, Options options) {
    if (options.method == Method::direct) return;
    options.tolerance = 1e-14;
    for (const int limit : {0, 1, 2}) {
      options.max_iterations = limit;
      Solver<double> solver(upload(host), options);
      for (int system = 0; system < 2; ++system) {
        const Solved solved = solve_checked(solver, host, b);
        EXPECT_EQ(solved.status, Status::iteration_limit);
        EXPECT_EQ(solved.iterations, limit);
      }
    }
  });
}

TEST(Failures, BicgstabReportsABreakdownThatTheDefaultSurvives) {
  const HostMatrix rotation = from_dense({{0, 1}, {-1, 0}});
  Options options;
  options.precond = Precond::none;
  EXPECT_EQ(solve_checked(rotation, {1, 2}, options).status, Status::converged);
  options.method = Method::bicgstab;
  EXPECT_EQ(solve_checked(rotation, {1, 2}, options).status, Status::breakdown);
}

TEST(Pivots, ZeroScalarPivotsAreHandledAndTheMatrixIsNotChanged) {
  const HostMatrix host = random_matrix(300, 3, 1);  // its columns are unsorted, too
  for_each_pairing(3, [&](const Options& options) {
    if (options.precond == Precond::none) return;
    const BlockMatrix<double> a = upload(host);
    Solver<double> solver(a, options);
    EXPECT_EQ(solve_checked(solver, host, random_values(host.size(), 1)).status, Status::converged);
    EXPECT_EQ(download(a.values()), host.values);
  });
}

TEST(Pivots, OneThatFloatLosesIsKeptInDouble) {
  const HostMatrix host{2, {0, 1}, {0}, {1, 1, 1, 1 + 1e-9}};
  Options options;
  options.precond = Precond::cpr;
  Solver<double> solver(upload(host), options);
  EXPECT_EQ(solve_checked(solver, host, multiply(host, {1, 2})).status, Status::converged);
  EXPECT_EQ(solver.options().precision, Precision::full);
}

TEST(Structure, AMissingDiagonalIsRefusedByRow) {
  const HostMatrix host{1, {0, 2, 3}, {0, 1, 0}, {1, 1, 1}};
  for_each_pairing(1, [&](const Options& options) {
    if (options.precond == Precond::none) {
      EXPECT_EQ(solve_checked(host, {3, 1}, options).status, Status::converged);
    } else {
      EXPECT_THAT([&] { return Solver<double>(upload(host), options); }, refuses("block row 1 has no diagonal"));
    }
  });
}

TEST(Structure, StoredZerosTakeValuesLater) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    HostMatrix uncoupled = host;
    uncoupled.for_each(
        [&](int i, int j, double& value) { value *= i / host.block_size == j / host.block_size ? 1 : 0; });
    BlockMatrix<double> a = upload(uncoupled);
    Solver<double> solver(a, options);
    EXPECT_EQ(solve_checked(solver, uncoupled, b).status, Status::converged);
    a.set_values(host.values);
    EXPECT_EQ(solve_checked(solver, host, b).status, Status::converged);
  });
}

}  // namespace
}  // namespace breccia::test
