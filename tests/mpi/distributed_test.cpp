// Every rank builds the whole system on its host, and checks the gathered answer against it.
#include <breccia/mpi/distributed_matrix.hpp>
#include <breccia/tests/mpi/spread.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <cmath>

namespace breccia::test {
namespace {

TEST(Distributed, MatricesFromAnyIdsMultiplyAsTheHostDoes) {
  const HostMatrix host = random_matrix(300, 2, 3);
  const Values x = random_values(host.size(), 4), y = multiply(host, x);
  on_world([&](const Ranks& ranks) {
    for (const bool scattered : {false, true}) {
      const auto id = [&](int row) { return scattered ? (150 - row) * (std::int64_t(1) << 33) : row; };
      const std::vector<int> owners = deal(host.rows(), ranks->size(), scattered ? 7 : host.rows() / ranks->size() + 1);
      std::vector<int> offsets{0};
      std::vector<std::int64_t> rows, columns;
      Values values, own_x, own_y;
      for (int i = 0; i < host.rows(); ++i) {
        if (owners[i] != ranks->rank()) continue;
        rows.push_back(id(i));
        for (int k = host.offsets[i]; k < host.offsets[i + 1]; ++k) {
          columns.push_back(id(host.columns[k]));
          for (int e = 0; e < 4; ++e) values.push_back(host.values[4 * k + e]);
        }
        offsets.push_back(int(columns.size()));
        for (const int c : {0, 1}) own_x.push_back(x[2 * i + c]), own_y.push_back(y[2 * i + c]);
      }
      BlockMatrix<double> a = scattered ? distributed_matrix<double>(ranks, 2, offsets, columns, rows)
                                        : distributed_matrix<double>(ranks, 2, offsets, columns);
      a.set_values(values);
      own_x.resize(a.ghosted_size(), NAN);
      const auto product = allocate<double>("y", a.size());
      a.apply(upload<double>(own_x), product);
      EXPECT_THAT(download(product), testing::Pointwise(testing::DoubleNear(1e-12), own_y));
    }
  });
}

TEST(Distributed, BadInputOnOneRankIsRefusedOnAll) {
  on_world([](const Ranks& ranks) {
    using Ids = std::vector<std::int64_t>;
    const std::int64_t own = ranks->rank();
    const bool culprit = own == ranks->size() - 1;
    const std::vector<int> offsets{0, 1}, two_rows{0, 1, 1};
    EXPECT_THAT([&] { distributed_matrix<double>(ranks, 1, offsets, Ids{culprit ? 99 : own}); }, refuses("column 99"));
    EXPECT_THAT([&] { distributed_matrix<double>(ranks, 1, offsets, Ids{culprit ? -5 : own}, Ids{own}); },
                refuses("column -5 is not the id"));
    EXPECT_THAT(
        [&] {
          distributed_matrix<double>(ranks, 1, two_rows, Ids{own}, Ids{own, culprit ? 0 : own + 50});
        },
        refuses("two block rows have the id 0"));
    EXPECT_THAT([&] { distributed_matrix<double>(ranks, culprit ? 9 : 1, offsets, Ids{own}); }, refuses("block size"));
    EXPECT_THAT([&] { distributed_matrix<double>(ranks, 1, Ids{0, culprit ? -1 : 1}, Ids{own}); }, refuses("index -1"));
    const auto too_many = wrap(&own, culprit ? std::size_t(1) << 31 : 1);
    EXPECT_THAT([&] { distributed_matrix<double>(ranks, 1, offsets, too_many); }, refuses("too long"));

    BlockMatrix<double> a = distributed_matrix<double>(ranks, 1, offsets, Ids{own});
    EXPECT_THAT([&] { a.set_values(Values(culprit ? 2 : 1)); }, refuses("got 2 values"));
    a.set_values(Values{2});
    Solver<double> solver(a);
    Values x(1);
    EXPECT_THAT([&] { solver.solve(Values(culprit ? 0 : 1), x); }, refuses("has 0 entries"));
    const Well well{1, {0}, {1}, {1}, {culprit ? 0.0 : 1.0}};
    EXPECT_THAT([&] { solver.set_wells({well}); }, refuses("D is singular"));
    Well part{1, {0}, {1}, {1}, {culprit ? 50.0 : 2.0}};
    part.id = 0;
    if (ranks->size() > 1) {
      EXPECT_THAT([&] { solver.set_wells({part}); }, refuses("another D"));
    }
    EXPECT_EQ(solver.solve(Values{6}, x).status, Status::converged);
    EXPECT_NEAR(x[0], 3, 1e-7);
  });
}

TEST(Distributed, EveryPairingSolvesBothWaysWithWellsThatSpanRanks) {
  for (const int block_size : {1, 3}) {
    const HostMatrix host = mild_reservoir(block_size);
    const std::vector<Well> wells = mixed_wells(host, 1);
    const HostMatrix whole = assembled(host, wells), adjoint = transposed(whole);
    const Values b = random_values(host.size(), 1);
    on_world([&](const Ranks& ranks) {
      const Spread spread(ranks, host, b, wells, 11);
      for (const auto& [method, precond] : pairings(block_size)) {
        const Options options =
            options_of({{"method", std::string(name(method))}, {"precond", std::string(name(precond))}});
        EXPECT_LE(relative_residual(whole, b, spread.solve(options).x), 1.01e-8) << name(method) << name(precond);
        if (method == Method::bicgstab) continue;
        EXPECT_LE(relative_residual(adjoint, b, spread.solve(options, true).x), 1.01e-8) << name(precond);
      }
    });
  }
}

TEST(Distributed, CgConverges) {
  const HostMatrix host = definite_matrix(16, 1);
  const Values b = random_values(host.size(), 1);
  on_world([&](const Ranks& ranks) {
    EXPECT_LE(relative_residual(host, b, Spread(ranks, host, b, {}, 100).solve(options_of({{"method", "cg"}})).x),
              1e-8);
  });
}

TEST(Distributed, CprKeepsItsIterationsAndGathersItsCoarseLevels) {
  const Reservoir reservoir{24, 24, 18, 2, 1};
  HostMatrix host = reservoir_matrix(reservoir);
  const std::vector<Well> wells{rate_well(host, reservoir, 5, 5, 100), rate_well(host, reservoir, 17, 20, 100)};
  const HostMatrix whole = assembled(host, wells);
  const Values b = random_values(host.size(), 1);
  const int alone = solve_checked(whole, b).iterations;
  on_world([&](const Ranks& ranks) {
    const Spread spread(ranks, host, b, wells, host.rows() / ranks->size() + 1);
    const Solved solved = spread.solve();
    EXPECT_LE(relative_residual(whole, b, solved.x), 1.01e-8);
    EXPECT_LE(solved.iterations, alone + std::min(ranks->size() + 3, alone));  // slabs cut the strong couplings
    EXPECT_EQ(spread.solve().x, solved.x);

    Solver<double> solver = spread.solver(options_of({{"reuse", "grids"}}));
    for (int step = 0; step < 2; ++step) solver.update();
    Values x(spread.part.rhs.size());
    EXPECT_EQ(solver.solve(spread.part.rhs, x).iterations, solved.iterations);
    EXPECT_EQ(solver.hierarchy().back().ranks, 1);
  });
}

TEST(Distributed, SharedWellsGiveTheirUnknownsToEveryRankThatHasAPart) {
  const HostMatrix host = mild_reservoir(2);
  const std::vector<Well> wells{random_well(host, {3, 40, 5}, 1)};
  const Values b = random_values(host.size(), 1), w = random_values(15, 2);
  on_world([&](const Ranks& ranks) {
    const Spread spread(ranks, host, b, wells, 11);
    Solver<double> solver = spread.solver();
    const Values own_w = spread.part.wells.empty() ? Values() : w;
    Values rhs = spread.part.rhs, x(rhs.size());
    solver.eliminate_wells(own_w, rhs);
    solver.solve(rhs, x);
    const Values y = solver.recover_wells(own_w, x), whole_x = spread.whole(x);
    if (own_w.empty()) return;
    EXPECT_THAT(bordered_residual(host, wells, b, w, whole_x, y), testing::Each(testing::DoubleNear(0, 1e-6)));
  });
}

TEST(Distributed, AFailureOnOneRankGivesAllTheSameStatusAndTheCallersRow) {
  HostMatrix singular = mild_reservoir(2), poisoned = singular;
  singular.for_each([](int i, int /*j*/, double& value) { value = i == 200 ? 0 : value; });
  poisoned.at(poisoned.offsets[77], 0, 0) = NAN;
  const Values b = random_values(singular.size(), 1);
  on_world([&](const Ranks& ranks) {
    for (const auto& [method, precond] : pairings(2)) {
      const Options options =
          options_of({{"method", std::string(name(method))}, {"precond", std::string(name(precond))}});
      const Solved first = Spread(ranks, poisoned, b, {}, 11).solve(options);
      EXPECT_EQ(first.status, Status::non_finite);
      EXPECT_EQ(first.failed_row, 77);
      if (precond == Precond::none && method != Method::direct) continue;
      const Solved second = Spread(ranks, singular, b, {}, 11).solve(options);
      EXPECT_EQ(second.status, Status::singular_block);
      EXPECT_EQ(second.failed_row, 100);
    }
    const Spread spread(ranks, mild_reservoir(2), b, {}, 11);
    Solver<double> solver = spread.solver();
    solver.set_callback(ranks->rank() == ranks->size() - 1 ? [](int, double) { return false; }
                                                           : Solver<double>::Callback());
    Values x(spread.part.rhs.size());
    EXPECT_EQ(solver.solve(spread.part.rhs, x).status, Status::stopped);
  });
}

}  // namespace
}  // namespace breccia::test
