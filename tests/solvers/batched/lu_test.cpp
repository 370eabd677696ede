#include <breccia/solvers/batched/lu.hpp>
#include <breccia/tests/solvers/batched/systems.hpp>

namespace breccia::test {

namespace {

using batched::Layout;
using batched::Lu;

template <class T>
class BatchedLu : public testing::Test {};
TYPED_TEST_SUITE(BatchedLu, Scalars);

/// Solves both ways, which must agree, and returns the statuses.
template <class T>
std::vector<Status> solve(Systems<T>& systems) {
  Lu<T> lu(systems.shape);
  std::vector<T> fused(systems.x.size());
  lu.factor_and_solve(systems.matrices, systems.b, fused);
  const std::vector<Status> fused_statuses = statuses(lu);
  lu.factor(systems.matrices);
  lu.solve(systems.b, systems.x);
  const auto same = [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  EXPECT_TRUE(std::equal(fused.begin(), fused.end(), systems.x.begin(), same));
  EXPECT_TRUE(statuses(lu) == fused_statuses);
  return statuses(lu);
}

template <class T>
void expect_solved(Systems<T>& systems) {
  const std::vector<Status> found = solve(systems);
  double worst = 0;
  for (int k = 0; k < systems.shape.count; ++k) worst = std::max(worst, systems.backward_error(k));
  EXPECT_EQ(std::count(found.begin(), found.end(), Status::converged), systems.shape.count)
      << "size " << systems.shape.size;
  EXPECT_LT(worst, rounding<T>) << "size " << systems.shape.size;
}

TYPED_TEST(BatchedLu, SolvesEverySizeInBothLayouts) {
  for (int n = 1; n <= batched::max_size; ++n) {
    Systems<TypeParam> systems({n, n <= 16 ? 301 : 19, n % 3 == 0 ? Layout::row_major : Layout::column_major});
    expect_solved(systems);
  }
}

TYPED_TEST(BatchedLu, PivotsPastZeroAndTinyDiagonals) {
  for (const int n : edge_sizes) {
    Systems<TypeParam> systems({n, 35});
    for (int k = 0; k < 35; ++k)
      systems.edit(k, [&](TypeParam& a, int i, int j) { a = (i + k) % n == j ? 2 + a : a * TypeParam(k % 2 * 1e-20); });
    expect_solved(systems);
  }
}

TYPED_TEST(BatchedLu, IsIndifferentToTheUnitsOfRowsAndColumns) {
  const int range = std::is_same_v<TypeParam, float> ? 20 : 150;  // in powers of two, each way
  for (const int n : edge_sizes) {
    Systems<TypeParam> plain({n, 9}), rows = plain, columns = plain;
    for (int k = 0; k < 9; ++k) {
      const auto unit = [&](int i) { return std::ldexp(TypeParam(1), ((i + k) % 3 - 1) * range); };
      rows.edit(k, [&](TypeParam& a, int i, int) { a *= unit(i); });
      for (int i = 0; i < n; ++i) rows.b[k * n + i] *= unit(i);
      columns.edit(k, [&](TypeParam& a, int, int j) { a *= unit(j); });
    }
    solve(plain);
    expect_solved(rows);
    EXPECT_TRUE(rows.x == plain.x) << "size " << n;
    expect_solved(columns);
  }
}

TYPED_TEST(BatchedLu, SaysWhenUnitsAreTooFarApartForTheType) {
  using T = TypeParam;
  const T huge = std::ldexp(T(1), std::numeric_limits<T>::max_exponent * 5 / 8);
  for (const int n : edge_sizes) {
    if (n == 1) continue;
    Systems<T> systems({n, 4});
    // The multipliers of the small row underflow, or else the merits of the small column.
    const auto row_unit = [&](int i) { return i == n - 1 ? 1 / huge : huge; };
    systems.edit(0, [&](T& a, int i, int j) { a = (i == j && i < n - 1 ? a + T(4 * n) : a) * row_unit(i); });
    for (int i = 0; i < n; ++i) systems.b[i] *= row_unit(i);
    systems.edit(1, [&](T& a, int i, int j) { a *= j > 0 ? huge : i > 0 ? 1 / huge : epsilon<T> / huge; });
    systems.edit(2, [&](T& a, int, int) { a *= huge; });
    systems.edit(3, [&](T& a, int, int) { a /= huge; });
    EXPECT_THAT(solve(systems), testing::ElementsAre(Status::singular_block, Status::singular_block, Status::converged,
                                                     Status::converged))
        << "size " << n << ", errors " << systems.backward_error(0) << " and " << systems.backward_error(1);
  }
}

TYPED_TEST(BatchedLu, ABadSystemSpoilsNoOther) {
  using T = TypeParam;
  for (const int n : edge_sizes) {
    SCOPED_TRACE(n);
    Systems<T> clean({n, 21}), mixed = clean;
    std::vector<Status> expected(21, Status::converged);
    const auto spoil = [&](int k, Status status, const auto& change) {
      mixed.edit(k, change);
      expected[k] = status;
    };
    spoil(1, Status::singular_block, [](T& a, int, int) { a = 0; });
    spoil(2, Status::singular_block, [&](T& a, int i, int) { a = i == n / 2 ? 0 : a; });
    spoil(4, Status::singular_block, [&](T& a, int, int j) { a = j == n - 1 ? 0 : a; });
    if (n > 1)
      spoil(7, Status::singular_block, [&](T& a, int i, int j) { a = i == n - 1 ? -2 * mixed.a(7, 0, j) : a; });
    if (n > 2) spoil(9, Status::singular_block, [&](T& a, int i, int j) { a = T(i * n + j + 1); });
    spoil(12, Status::non_finite, [&](T& a, int i, int j) { a = i == 0 && j == n - 1 ? NAN : a; });
    spoil(20, Status::non_finite, [&](T& a, int i, int j) { a = i == n - 1 && j == 0 ? INFINITY : a; });
    mixed.b[15 * n + n / 2] = INFINITY;
    expected[15] = Status::non_finite;

    solve(clean);
    const std::vector<Status> found = solve(mixed);
    for (int k = 0; k < 21; ++k) {
      EXPECT_EQ(name(found[k]), name(expected[k])) << "system " << k;
      if (expected[k] == Status::converged) {
        EXPECT_TRUE(mixed.solution(k) == clean.solution(k)) << "system " << k;
      } else {
        EXPECT_THAT(mixed.solution(k), all_nan());
      }
    }
  }
}

TYPED_TEST(BatchedLu, FactorsOnceAndSolvesOftenInPlaceOnTheDevice) {
  for (const int n : {3, 10, 40}) {
    Systems<TypeParam> systems({n, 1000});
    const ExecutionSpace space;
    const auto matrices = to_device(space, "test", systems.matrices);
    Lu<TypeParam> lu(systems.shape);
    lu.factor(matrices);
    EXPECT_TRUE(to_host(space, matrices) == systems.matrices);
    fill(space, matrices, NAN);  // the factors are the solver's own

    for (const bool poisoned : {true, false}) {
      systems.b[700 * n] = systems.b[900 * n] = poisoned ? NAN : 5;
      const auto x = to_device(space, "test", systems.b);
      lu.solve(x, x);
      systems.x = to_host(space, x);
      EXPECT_EQ(lu.failures().count, poisoned ? 2 : 0);
      EXPECT_EQ(lu.failures().first.value_or(-1), poisoned ? 700 : -1);
      EXPECT_LT(systems.backward_error(poisoned ? 999 : 700), rounding<TypeParam>);
    }
  }
}

TEST(BatchedLuLimits, ReportsASolutionThatOverflows) {
  Systems<double> systems({3, 2}, 4);
  systems.edit(1, [](double& a, int, int) { a *= 1e-200; });
  systems.b[3] = 1e200;
  EXPECT_TRUE(solve(systems) == (std::vector{Status::converged, Status::non_finite}));
}

TEST(BatchedLuLimits, TakesAnEmptyBatch) {
  Systems<double> systems({3, 0});
  EXPECT_TRUE(solve(systems).empty());
}

TEST(BatchedLuLimits, RefusesBadInput) {
  EXPECT_THAT([] { Lu<double>({0, 1}); }, refuses("size 0"));
  EXPECT_THAT([] { Lu<double>({129, 1}); }, refuses("size 129"));
  EXPECT_THAT([] { Lu<double>({3, -1}); }, refuses("-1 systems"));
  EXPECT_THAT([] { Lu<double>({3, std::int64_t(1) << 31}); }, refuses("2147483648 systems"));

  Systems<double> systems({3, 5});
  Lu<double> lu(systems.shape);
  const auto solve_again = [&] { lu.solve(systems.b, systems.x); };
  EXPECT_THAT(solve_again, refuses("call factor first"));
  EXPECT_THAT([&] { lu.factor(systems.b); }, refuses("45 values for the matrices, but got 15"));
  lu.factor(systems.matrices);
  EXPECT_THAT([&] { lu.solve(systems.b, systems.matrices); }, refuses("15 values for x, but got 45"));
  lu.factor_and_solve(systems.matrices, systems.b, systems.x);
  EXPECT_THAT(solve_again, refuses("call factor first"));
}

}  // namespace

}  // namespace breccia::test
