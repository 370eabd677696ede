#include <breccia/core/system.hpp>
#include <breccia/tests/solvers/fixtures.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <cmath>

namespace breccia::test {
namespace {

template <class Scalar>
class WithWells : public testing::Test {};
TYPED_TEST_SUITE(WithWells, Scalars, );

/// Solves with the wells as an operator, and holds the result to the residual of the assembled matrix.
template <class Scalar>
Solved solve_with(Solver<Scalar>& solver, HostMatrix host, const std::vector<Well>& wells, const Values& b) {
  solver.set_wells(wells);
  host.values = rounded<Scalar>(host.values);
  std::vector<Scalar> x(b.size());
  Solved solved{solver.solve(convert<Scalar>(b), x), convert<double>(x)};
  const double residual = relative_residual(assembled(host, wells), rounded<Scalar>(b), solved.x);
  EXPECT_EQ(solved.status, Status::converged) << solved.message;
  EXPECT_NEAR(solved.relative_residual, residual, 0.01 * residual + 1e-11);
  return solved;
}

struct ColumnSum {
  WellContacts wells;
  double* sums;
  KOKKOS_FUNCTION void operator()(int k) const {
    const int b = wells.block_size;
    sums[k] = wells.column_sum(k / b / b, k / b % b, k % b);
  }
};

void expect_column_sums(const Wells& applied, HostMatrix host, const std::vector<Well>& wells) {
  const std::size_t b = host.block_size;
  host.values.assign(host.values.size(), 0);
  Values all(host.rows() * b * b), expected;
  assembled(host, wells).for_each([&](int i, int j, double value) { all[(j / b * b + i % b) * b + j % b] += value; });
  for (const int cell : applied.layout()->cells)
    for (std::size_t e = 0; e < b * b; ++e) expected.push_back(all[cell * b * b + e]);
  const auto sums = allocate<double>("sums", expected.size());
  for_each("sums", ExecutionSpace(), int(sums.size()), ColumnSum{applied.contacts(), sums.data()});
  EXPECT_LT(relative_error(download(sums), expected), 1e-12);
}

TYPED_TEST(WithWells, TheOperatorEqualsTheAssembledMatrix) {
  for (const int block_size : block_sizes) {
    HostMatrix host = random_matrix(300, block_size, 1);
    host.values = rounded<TypeParam>(host.values);
    std::vector<Well> wells = mixed_wells(host, 1);
    for (const WellShape& shape : std::vector<WellShape>{{2, 400}, {70, 3}, {3, 120, 60}})
      wells.push_back(random_well(host, shape, 2));
    System<TypeParam> system(upload<TypeParam>(host));
    system.wells.assign(wells);
    const Values x = rounded<TypeParam>(random_values(host.size(), 1));
    const auto y = allocate<TypeParam>("y", x.size());
    system.apply(upload<TypeParam>(x), y);
    const Values expected = multiply(assembled(host, wells), x);
    EXPECT_LT(relative_error(download(y), expected), rounding<TypeParam>) << "block size " << block_size;
    EXPECT_GT(relative_error(multiply(host, x), expected), 1e-4);
    expect_column_sums(system.wells, host, wells);
  }
}

TYPED_TEST(WithWells, EveryPairingSolvesTheAssembledSystem) {
  for (const int block_size : block_sizes) {
    const HostMatrix host = mild_reservoir(block_size);
    const std::vector<Well> wells = mixed_wells(host, 1);
    for_each_pairing(block_size, [&](const Options& options) {
      Solver<TypeParam> solver(upload<TypeParam>(host), options);
      solve_with(solver, host, wells, random_values(host.size(), 1));
    });
  }
}

TEST(Wells, EveryOrderingGivesTheSolutionOfTheAssembledSystem) {
  const HostMatrix host = reservoir_matrix({30, 30, 12, 3, 1, 1, 1.0});
  const std::vector<Well> wells = mixed_wells(host, 1);
  const Values exact = random_values(host.size(), 1), b = multiply(assembled(host, wells), exact);
  for (const Ordering ordering : {Ordering::automatic, Ordering::natural, Ordering::colouring})
    for (const Precond precond : {Precond::cpr, Precond::ilu0, Precond::dilu}) {
      Options options;
      options.ordering = ordering;
      options.precond = precond;
      options.tolerance = 1e-13;
      Solver<double> solver(upload(host), options);
      EXPECT_LT(relative_error(solve_with(solver, host, wells, b).x, exact), 1e-6);
    }
}

TEST(Wells, OpenShutAndChangeBetweenSolves) {
  const HostMatrix host = reservoir_matrix({12, 10, 6, 2, 1, 1, 1.0});
  const Values b = random_values(host.size(), 1);
  Solver<double> solver(upload(host));
  std::vector<Well> wells = mixed_wells(host, 1);
  solve_with(solver, host, {}, b);
  solve_with(solver, host, wells, b);
  const int rebuilds = solver.rebuilds();
  for (Well& well : wells)
    for (double& value : well.c) value *= 1.1;
  solve_with(solver, host, wells, b);
  EXPECT_EQ(solver.rebuilds(), rebuilds);
  wells.erase(wells.begin() + 1);
  solve_with(solver, host, wells, b);
  solve_with(solver, host, mixed_wells(host, 2), b);
  solve_with(solver, host, {}, b);
}

TEST(Wells, RateControlCostsCprFewMoreIterationsThanAssembled) {
  const Reservoir reservoir{30, 30, 24, 2, 1, 1, 1e-5};
  HostMatrix host = reservoir_matrix(reservoir);
  std::vector<Well> wells(16);
  for (int n = 0; n < 16; ++n) wells[n] = rate_well(host, reservoir, 3 + 7 * (n % 4), 4 + 7 * (n / 4), 100);
  const Values b = random_values(host.size(), 1);
  Solver<double> solver(upload(host));
  EXPECT_LE(solve_with(solver, host, wells, b).iterations, solve_checked(assembled(host, wells), b).iterations + 4);
  EXPECT_EQ(solver.hierarchy().front().rows, host.rows() + 16);
}

TEST(Wells, TheirOwnUnknownsSolveTheBorderedSystem) {
  const HostMatrix host = mild_reservoir(3);
  const std::vector<Well> wells = mixed_wells(host, 1);
  int unknowns = 0;
  for (const Well& well : wells) unknowns += well.unknowns();
  const Values b = random_values(host.size(), 1), w = random_values(unknowns, 2);
  Solver<double> solver(upload(host));
  solver.set_wells(wells);
  Values rhs = b, x(b.size());
  solver.eliminate_wells(w, rhs);
  ASSERT_EQ(solver.solve(rhs, x).status, Status::converged);
  EXPECT_THAT(bordered_residual(host, wells, b, w, x, solver.recover_wells(w, x)),
              testing::Each(testing::DoubleNear(0, 1e-6)));

  const auto resident = upload<double>(b);
  solver.eliminate_wells(w, resident);
  EXPECT_EQ(download(resident), rhs);
  EXPECT_EQ(solver.recover_wells({}, x), solver.recover_wells(Values(unknowns), upload<double>(x)));
  EXPECT_THAT([&] { solver.recover_wells({1.0}, x); }, refuses(text("the wells have ", unknowns)));
}

TEST(Wells, BadOnesAreRefusedAndTheEarlierOnesStay) {
  const HostMatrix host = mild_reservoir(2);
  const std::vector<Well> good{random_well(host, {2, 3}, 1), random_well(host, {2, 6, 40}, 2)};
  const Values b = random_values(host.size(), 1);
  Solver<double> solver(upload(host));
  const Values expected = solve_with(solver, host, good, b).x;
  const auto with = [&](const std::function<void(Well&, Well&)>& spoil) {
    return [&, spoil] {
      std::vector<Well> wells = good;
      spoil(wells[0], wells[1]);
      solver.set_wells(wells);
    };
  };
  EXPECT_THAT(with([](Well& w, Well&) { w.cells[2] = 120; }), refuses("well 0: perforation 2 is in cell 120"));
  EXPECT_THAT(with([](Well&, Well& w) { w.cells[0] = -1; }), refuses("well 1: perforation 0 is in cell -1"));
  EXPECT_THAT(with([](Well& w, Well&) { w.b.pop_back(); }), refuses("have 11 and 12 values"));
  EXPECT_THAT(with([](Well& w, Well&) { w.d.pop_back(); }), refuses("must be 2 x 2"));
  EXPECT_THAT(with([](Well& w, Well&) { w.equations = 0; }), refuses("0 equations"));
  EXPECT_THAT(with([](Well& w, Well&) { w.d = {1e-9, 3e-9, 1e7, 3e7}; }), refuses("well 0: D is singular"));
  EXPECT_THAT(with([](Well&, Well& w) { std::fill_n(w.d.begin(), w.d_offsets[1], 0); }),
              refuses("well 1: D is singular"));
  EXPECT_THAT(with([](Well&, Well& w) { w.d_rows[0] = 80; }), refuses("has row 80"));
  EXPECT_THAT(with([](Well&, Well& w) { w.segment_offsets.back() = 5; }), refuses("segment offsets end at 5"));
  EXPECT_THAT(with([](Well&, Well& w) { w.inverted = true; }), refuses("inverted"));
  EXPECT_THAT(with([](Well& v, Well& w) { v.id = w.id = 7; }), refuses("id 7"));

  Values x(b.size());
  EXPECT_EQ(solver.solve(b, x).status, Status::converged);
  EXPECT_EQ(x, expected);
}

TEST(Wells, ANonFiniteOneIsAStatus) {
  const HostMatrix host = mild_reservoir(2);
  const Values b = random_values(host.size(), 1);
  for_each_pairing(2, [&](const Options& options) {
    Solver<double> solver(upload(host), options);
    for (const auto array : {&Well::b, &Well::c, &Well::d}) {
      std::vector<Well> wells = mixed_wells(host, 1);
      (wells[4].*array)[1] = NAN;
      solver.set_wells(wells);
      Values x(b.size());
      const Result result = solver.solve(b, x);
      EXPECT_EQ(result.status, Status::non_finite);
      EXPECT_THAT(result.message, testing::HasSubstr("well 4"));
    }
    solve_with(solver, host, mixed_wells(host, 1), b);
  });
}

}  // namespace
}  // namespace breccia::test
