#include <breccia/tests/solvers/fixtures.hpp>
#include <set>

namespace breccia::test {
namespace {

using testing::HasSubstr;

TEST(Metrics, SumUpTheCallsByPhase) {
  const HostMatrix host = reservoir_matrix({20, 16, 10, 2, 1});
  BlockMatrix<double> a = upload(host);
  Solver<double> solver(a);
  std::vector<Solved> calls;
  for (const unsigned seed : {1, 2, 3}) {
    a.set_values(host.values);
    calls.push_back(solve_checked(solver, host, random_values(host.size(), seed)));
  }
  const Metrics& metrics = solver.metrics();
  const auto expect_series = [&](const Statistic& statistic, auto field) {
    const std::multiset<double> series{double(calls[0].*field), double(calls[1].*field), double(calls[2].*field)};
    EXPECT_EQ(statistic.count, 3);
    EXPECT_GT(statistic.min, 0);
    EXPECT_EQ(statistic.min, *series.begin());
    EXPECT_EQ(statistic.max, *series.rbegin());
    EXPECT_EQ(statistic.last, calls[2].*field);
    EXPECT_DOUBLE_EQ(3 * statistic.mean(), calls[0].*field + calls[1].*field + calls[2].*field);
  };
  expect_series(metrics.upload, &Result::upload_seconds);
  expect_series(metrics.setup, &Result::update_seconds);
  expect_series(metrics.solve, &Result::solve_seconds);
  expect_series(metrics.download, &Result::download_seconds);
  expect_series(metrics.iterations, &Result::iterations);
  EXPECT_EQ(metrics.analysis.count, 1);
  EXPECT_EQ(metrics.reordering.count, 1);

  const std::vector<AmgLevel> levels = solver.hierarchy();
  ASSERT_GE(levels.size(), 3);
  EXPECT_EQ(levels[0].rows, host.rows());
  EXPECT_EQ(levels[0].entries, host.columns.size());
  for (std::size_t l = 1; l < levels.size(); ++l) EXPECT_LT(levels[l].rows, levels[l - 1].rows);
}

TEST(Metrics, AreWrittenAsATableAndAsJson) {
  Metrics metrics;
  for (const double seconds : {0.004, 0.001, 0.0025}) metrics.solve.add(seconds);
  EXPECT_THAT(metrics.json(), HasSubstr(R"("solve": {"count": 3, "total": 0.0075, "min": 0.001, "max": 0.004, )"
                                        R"("mean": 0.0025, "last": 0.0025})"));
  EXPECT_THAT(metrics.table(), testing::ContainsRegex("solve ms +3 +7.500 +1.000 +4.000 +2.500 +2.500"));
  EXPECT_THAT(describe({{100, 700, 2}, {25, 350, 1}}), HasSubstr("grid complexity 1.25, operator complexity 1.50"));
}

std::set<std::string> regions;
int depth = 0;

TEST(Metrics, KokkosToolsSeeARegionForEachPhase) {
  namespace tools = Kokkos::Tools::Experimental;
  const tools::EventSet before = tools::get_callbacks();
  tools::set_push_region_callback([](const char* label) { regions.insert(label), ++depth; });
  tools::set_pop_region_callback([] { --depth; });
  solve_checked(mild_reservoir(2), random_values(240, 1));
  tools::set_callbacks(before);
  EXPECT_EQ(depth, 0);
  EXPECT_THAT(regions, testing::ElementsAre("breccia::analysis", "breccia::download", "breccia::reordering",
                                            "breccia::setup", "breccia::solve", "breccia::upload"));
}

}  // namespace
}  // namespace breccia::test
