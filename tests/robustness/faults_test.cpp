// Each test covers a kind of fault, for every method and preconditioner.
#include <breccia/tests/robustness/door.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <cmath>

namespace breccia::test {
namespace {

TEST(FalseConvergence, AToleranceBelowRoundingIsNeverClaimed) {
  for_each_case([](const HostMatrix& host, const Values& b, Options options) {
    options.tolerance = 1e-25;
    const Solved solved = solve_once(host, b, options);
    EXPECT_THAT(solved.status, testing::AnyOf(Status::breakdown, Status::iteration_limit));
    EXPECT_LT(solved.relative_residual, 1e-12);
  });
}

TEST(FalseConvergence, AnInconsistentSystemIsNeverSolved) {
  const HostMatrix closed = reservoir_matrix({6, 5, 4, 1, 0, 1, 0.0, 1.0});
  for_each_pairing(1, [&](Options options) {
    options.max_iterations = 60;
    Door solver(closed, options);
    Values x(closed.size());
    EXPECT_NE(solver.solve(Values(x.size(), 1), x).status, Status::converged);
  });
}

TEST(FalseConvergence, ValuesChangedSinceTheUpdateStillCount) {
  for_each_case([](HostMatrix host, const Values& b, const Options& options) {
    Door solver(host, options);
    solver.update();
    for (double& value : host.values) value *= 1.5;
    solver.set_values(host.values);
    Values x(b.size());
    EXPECT_EQ(solver.solve(b, x).status, Status::converged);
    EXPECT_LE(relative_residual(host, b, x), 1e-8);
  });
}

TEST(TrivialSystems, TakeNoIterations) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    const Solved zero = solve_once(host, Values(b.size()), options, b);
    EXPECT_EQ(zero.status, Status::converged);
    EXPECT_EQ(zero.iterations, 0);
    EXPECT_THAT(zero.x, testing::Each(0.0));

    const Values exact = direct_solve(host, b);
    const Solved guessed = solve_once(host, b, options, exact);
    EXPECT_EQ(guessed.iterations, 0);
    EXPECT_EQ(guessed.x, exact);
  });
}

TEST(TrivialSystems, EmptyAndDiagonalMatricesAreSolved) {
  for_each_pairing(1, [](const Options& options) {
    EXPECT_EQ(solve_once(HostMatrix{}, {}, options).status, Status::converged);
    for (const int n : {1, 200}) {
      BlockRows rows(n);
      for (int i = 0; i < n; ++i) rows[i][i] = {-2};
      const Solved solved = solve_once(compress(1, rows), random_values(n, 1), options);
      EXPECT_EQ(solved.status, Status::converged);
      EXPECT_LE(solved.iterations, 2);
    }
  });
}

TEST(TrivialSystems, AUselessGuessIsDropped) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    const Values expected = solve_once(host, b, options).x;
    for (const double guess : {1e30, double(NAN)})
      EXPECT_EQ(solve_once(host, b, options, Values(b.size(), guess)).x, expected);
  });
}

TEST(Units, OfTheWholeMatrixOrOfBChangeNothing) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    const int iterations = solve_once(host, b, options).iterations;
    for (const auto& [a_exponent, b_exponent] : {std::pair(0, 900), {0, -900}, {600, 0}, {-600, -700}}) {
      HostMatrix scaled = host;
      Values scaled_b = b;
      for (double& value : scaled.values) value = std::ldexp(value, a_exponent);
      for (double& value : scaled_b) value = std::ldexp(value, b_exponent);
      const Solved solved = solve_once(scaled, scaled_b, options);
      EXPECT_EQ(solved.status, Status::converged);
      EXPECT_EQ(solved.iterations, iterations);
    }
  });
}

TEST(Units, OfAnEquationOrAnUnknownBreakNoPreconditioner) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    if (options.precond == Precond::none || options.method == Method::cg || host.block_size == 1) return;
    for (const double unit : {1e-60, 1e-12, 1e12, 1e60})  // past the range of float, too
      for (const int which : {0, 2})
        for (const bool equation : {true, false}) {
          HostMatrix scaled = host;
          Values scaled_b = b;
          scaled.for_each([&](int i, int j, double& value) { value *= (equation ? i : j) % 3 == which ? unit : 1; });
          for (int i = which; equation && i < host.size(); i += 3) scaled_b[i] *= unit;
          const Solved solved = solve_once(scaled, scaled_b, options);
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
      const Solved solved = solve_once(host, b);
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
    Door solver(host);
    const Solved solved = solver.step(host, b);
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
    const Solved solved = solve_once(host, random_values(host.size(), 1), options);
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
  Door solver(host, options);
  EXPECT_EQ(solver.step(host, random_values(host.size(), 1)).status, Status::converged);
  EXPECT_EQ(solver.options().precond, Precond::ilu0);
}

TEST(Failures, BicgstabReturnsItsBestIterate) {
  const HostMatrix host = reservoir_matrix({12, 10, 6, 1});
  Options options;
  options.precond = Precond::jacobi;
  double best = 1;
  for (options.max_iterations = 1; options.max_iterations < 40; ++options.max_iterations) {
    const double residual = solve_once(host, random_values(host.size(), 1), options).relative_residual;
    EXPECT_LE(residual, best * (1 + 1e-9));
    best = residual;
  }
  EXPECT_LT(best, 0.5);
}

TEST(Failures, HaveTheirOwnStatusAndLeaveTheSolverUsable) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    Door solver(host, options);
    const auto expect = [&](const HostMatrix& faulty, const Values& rhs, Status status, std::optional<int> row) {
      const Solved failed = solver.step(faulty, rhs);
      EXPECT_EQ(failed.status, status) << failed.message;
      EXPECT_EQ(failed.failed_row, row);
      EXPECT_THAT(failed.x, testing::Each(testing::Not(testing::IsNan())));
      EXPECT_EQ(solver.step(host, b).status, Status::converged);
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
      Door solver(host, options);
      for (int system = 0; system < 2; ++system) {
        const Solved solved = solver.step(host, b);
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
  EXPECT_EQ(solve_once(rotation, {1, 2}, options).status, Status::converged);
  options.method = Method::bicgstab;
  EXPECT_EQ(solve_once(rotation, {1, 2}, options).status, Status::breakdown);
}

TEST(Pivots, ZeroScalarPivotsAreHandledAndTheMatrixIsNotChanged) {
  const HostMatrix host = random_matrix(300, 3, 1);  // its columns are unsorted, too
  for_each_pairing(3, [&](const Options& options) {
    if (options.precond == Precond::none) return;
    Door solver(host, options);
    EXPECT_EQ(solver.step(host, random_values(host.size(), 1)).status, Status::converged);
    EXPECT_EQ(solver.values(), host.values);
  });
}

TEST(Pivots, OneThatFloatLosesIsKeptInDouble) {
  const HostMatrix host{2, {0, 1}, {0}, {1, 1, 1, 1 + 1e-9}};
  Options options;
  options.precond = Precond::cpr;
  Door solver(host, options);
  EXPECT_EQ(solver.step(host, multiply(host, {1, 2})).status, Status::converged);
  EXPECT_EQ(solver.options().precision, Precision::full);
}

TEST(Pivots, ThoseThatOnlyTheMatrixsOwnOrderFillsAreFound) {
  BlockRows rows(128000);  // enough for threads to reorder them
  for (int i = 0; i < int(rows.size()); ++i) {
    rows[i][i] = {i % 64 == 0 ? 1.0 : 0.0};
    if (i % 64 > 0) rows[i][i - 1] = {1};
    if (i % 64 < 63) rows[i][i + 1] = {-1};
  }
  const HostMatrix host = compress(1, rows);
  const Values x = random_values(host.size(), 1), b = multiply(host, x);
  Values near = x;
  for (double& value : near) value *= 1 + 1e-7;
  for (const Values& guess : {Values(), near}) EXPECT_EQ(solve_once(host, b, {}, guess).status, Status::converged);

  Solver<double> solver(upload(host), options_of({{"precond", "ilu0"}}));
  EXPECT_EQ(solver.precondition(b, near), std::nullopt);
  EXPECT_LT(relative_error(near, x), 1e-12);  // the factors are exact
}

TEST(Structure, AMissingDiagonalIsRefusedByRow) {
  const HostMatrix host{1, {0, 2, 3}, {0, 1, 0}, {1, 1, 1}};
  for_each_pairing(1, [&](const Options& options) {
    if (options.precond == Precond::none) {
      EXPECT_EQ(solve_once(host, {3, 1}, options).status, Status::converged);
    } else {
      EXPECT_THAT([&] { Door(host, options); }, refuses("block row 1 has no diagonal"));
    }
  });
}

TEST(Structure, StoredZerosTakeValuesLater) {
  for_each_case([](const HostMatrix& host, const Values& b, const Options& options) {
    HostMatrix uncoupled = host;
    uncoupled.for_each(
        [&](int i, int j, double& value) { value *= i / host.block_size == j / host.block_size ? 1 : 0; });
    Door solver(uncoupled, options);
    EXPECT_EQ(solver.step(uncoupled, b).status, Status::converged);
    EXPECT_EQ(solver.step(host, b).status, Status::converged);
  });
}

TEST(Structure, ARepeatedColumnIsRefusedByRow) {
  const HostMatrix host{1, {0, 1, 4}, {0, 1, 0, 1}, {1, 1, 1, 1}};
  EXPECT_THAT([&] { Door{host}; }, refuses("block row 1 has column 1 twice"));
}

TEST(Grid, EveryBlockSizeWorksWithEveryPairingThatMakesSense) {
  for (const int block_size : block_sizes) {
    const HostMatrix host = definite_matrix(5, block_size);
    const Values b = random_values(host.size(), 1), expected = direct_solve(host, b);
    for (const std::string method : {"bicgstab", "gmres", "cg", "direct"})
      for (const std::string precond : {"cpr", "amg", "ilu0", "dilu", "jacobi", "none"}) {
        SCOPED_TRACE(text(method, " with ", precond, ", block size ", block_size));
        const Options options = options_of({{"method", method}, {"precond", precond}});
        if ((method == "cg" && precond == "cpr") || (precond == "amg" && block_size > 1) ||
            (method == "direct" && precond != "none")) {
          EXPECT_THROW(Door(host, options), Error);
        } else {
          EXPECT_LT(relative_error(solve_once(host, b, options).x, expected), 1e-6);
        }
      }
  }
}

TEST(Preconditioners, AreLinear) {
  const HostMatrix host = reservoir_matrix({16, 14, 10, 1});  // which has three levels or more
  const Values x = random_values(host.size(), 1), y = random_values(host.size(), 2);
  const auto combined = [](const Values& u, Values v) {
    for (std::size_t i = 0; i < v.size(); ++i) v[i] += 3.7 * u[i];
    return v;
  };
  for_each_pairing(1, [&](Options options) {
    options.precision = Precision::full;
    Door solver(host, options);
    EXPECT_THAT(solver.precondition(Values(x.size())), testing::Each(0.0));
    const Values expected = combined(solver.precondition(x), solver.precondition(y));
    EXPECT_LT(relative_error(solver.precondition(combined(x, y)), expected), 1e-9);
  });
}

TEST(Wells, ThatShareCellsAndOpenAndShutCountInTheResidual) {
  for (const int block_size : {1, 3}) {
    const HostMatrix host = mild_reservoir(block_size);
    const Values b = random_values(host.size(), 1);
    const std::vector<std::vector<Well>> schedule{
        mixed_wells(host, 1), {}, {random_well(host, {2, 300}, 2), random_well(host, {1, 9, 4}, 3)}};
    for (const std::vector<Well>& last : schedule) {
      const HostMatrix whole = assembled(host, last);
      for_each_pairing(block_size, [&](const Options& options) {
        Door solver(host, options);
        Solved solved{{}, Values(b.size())};
        solver.set_wells(schedule[0]);
        solver.solve(b, solved.x);
        solver.set_wells(last);
        static_cast<Result&>(solved) = solver.solve(b, solved.x);
        EXPECT_EQ(solved.status, Status::converged);
        expect_honest(solved, whole, b, solver.options());
      });
    }
  }
}

}  // namespace
}  // namespace breccia::test
