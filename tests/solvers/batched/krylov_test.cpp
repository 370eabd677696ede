#include <breccia/solvers/batched/krylov.hpp>
#include <breccia/tests/solvers/batched/systems.hpp>

namespace breccia::test {

namespace {

using batched::KrylovOptions;

template <class T>
class BatchedKrylov : public testing::Test {};
TYPED_TEST_SUITE(BatchedKrylov, Scalars);

template <class T>
constexpr double usual_tolerance = std::is_same_v<T, float> ? 1e-3 : 1e-8;

struct Ending {
  std::vector<Status> status;
  std::vector<int> iterations;
  Values norms;
};

/// Solves, and checks that each status tells the truth.
template <class T>
Ending solve(Systems<T>& systems, const KrylovOptions& options, const std::vector<T>& weights = {}) {
  batched::Krylov<T> krylov(systems.shape, options);
  std::optional<Span<const T>> scaling;
  if (!weights.empty()) scaling = weights;
  krylov.solve(systems.matrices, systems.b, systems.x, scaling);
  Ending ending{statuses(krylov), to_host(krylov.space(), krylov.iterations()), download(krylov.residual_norms())};
  for (int k = 0; k < systems.shape.count; ++k) {
    EXPECT_LE(ending.iterations[k], options.max_iterations);
    if (ending.status[k] == Status::non_finite) {
      EXPECT_THAT(systems.solution(k), all_nan());
    } else if (ending.norms[k] > 0) {
      const bool relative = ending.status[k] == Status::converged && options.absolute_tolerance == 0;
      EXPECT_LE(systems.relative_residual(k, weights), (relative ? *krylov.options().tolerance : 1) + rounding<T>)
          << "system " << k;
    }
  }
  return ending;
}

bool all_are(const Ending& ending, Status status) {
  return std::all_of(ending.status.begin(), ending.status.end(), [&](Status each) { return each == status; });
}

void for_each_method_and_size(const std::function<void(KrylovOptions, int)>& body) {
  for (const batched::Method method : {batched::Method::gmres, batched::Method::bicgstab})
    for (const int n : edge_sizes) {
      SCOPED_TRACE(text(method == batched::Method::gmres ? "GMRES" : "BiCGStab", " on size ", n));
      KrylovOptions options;
      options.method = method;
      body(options, n);
    }
}

/// Keeps the eigenvalues well away from zero.
double safe_shift(int n) { return 2 + 1.5 * std::sqrt(n); }

TYPED_TEST(BatchedKrylov, SolvesEverySizeInBothLayouts) {
  for_each_method_and_size([](KrylovOptions options, int n) {
    for (const auto layout : {batched::Layout::column_major, batched::Layout::row_major}) {
      Systems<TypeParam> systems({n, n <= 16 ? 150 : 19, layout}, safe_shift(n));
      options.restart = layout == batched::Layout::row_major ? 3 : batched::max_restart;
      EXPECT_TRUE(all_are(solve(systems, options), Status::converged));
      EXPECT_LT(systems.relative_residual(18), 1.01 * usual_tolerance<TypeParam>);
    }
  });
}

TYPED_TEST(BatchedKrylov, EachSystemStopsByItselfAndSpoilsNoOther) {
  using T = TypeParam;
  for_each_method_and_size([](const KrylovOptions& options, int n) {
    Systems<T> clean({n, 12}, safe_shift(n)), mixed = clean;
    const Ending alone = solve(clean, options);
    mixed.edit(1, [](T& a, int i, int j) { a = i == j ? a : 0; });
    std::fill_n(&mixed.b[3 * n], n, 0);
    std::fill_n(&mixed.x[3 * n], n, 7);
    std::copy_n(&clean.x[5 * n], n, &mixed.x[5 * n]);
    mixed.a(7, n - 1, 0) = NAN;
    mixed.b[9 * n] = INFINITY;
    mixed.edit(11, [](T& a, int i, int) { a = i == 0 ? 0 : a; });
    mixed.b[11 * n] = 1;
    mixed.x[10 * n] = NAN;  // a useless guess

    const Ending ending = solve(mixed, options);
    EXPECT_EQ(ending.iterations[1], 1);
    EXPECT_EQ(ending.iterations[3], 0);
    EXPECT_THAT(mixed.solution(3), testing::Each(0));
    EXPECT_EQ(ending.iterations[5], 0);
    for (const int k : {1, 3, 5}) EXPECT_EQ(ending.status[k], Status::converged);
    for (const int k : {7, 9}) EXPECT_EQ(ending.status[k], Status::non_finite);
    EXPECT_THAT(ending.status[11], testing::AnyOf(Status::breakdown, Status::iteration_limit));
    for (int k = 0; k < 12; k += 2) {
      EXPECT_TRUE(mixed.solution(k) == clean.solution(k)) << "system " << k;
      EXPECT_EQ(ending.iterations[k], alone.iterations[k]);
    }
  });
}

TYPED_TEST(BatchedKrylov, IsIndifferentToTheUnitsOfBAndOfColumns) {
  using T = TypeParam;
  const T huge = std::is_same_v<T, float> ? T(1e25) : T(1e200);
  for_each_method_and_size([&](const KrylovOptions& options, int n) {
    Systems<T> systems({n, 3}, safe_shift(n));
    for (int i = 0; i < n; ++i) systems.b[i] *= huge, systems.b[n + i] /= huge;
    systems.edit(2, [&](T& a, int, int j) { a = j % 2 == 0 ? a * huge : a / huge; });
    EXPECT_TRUE(all_are(solve(systems, options), Status::converged));
  });
}

TYPED_TEST(BatchedKrylov, WeighsRowsAndMeetsAnAbsoluteTolerance) {
  using T = TypeParam;
  for_each_method_and_size([](KrylovOptions options, int n) {
    Systems<T> systems({n, 5}, safe_shift(n));
    std::vector<T> weights(systems.b.size(), 1);
    for (int k = 0; k < 5; ++k) {
      systems.edit(k, [](T& a, int i, int) { a *= i == 0 ? T(1e-10) : 1; });
      systems.b[k * n] *= T(1e-10);
      weights[k * n] = T(1e10);
    }
    options.tolerance = 0;
    options.absolute_tolerance = 1e-3;
    const Ending ending = solve(systems, options, weights);
    EXPECT_TRUE(all_are(ending, Status::converged));
    long double norm = 0;
    for (int i = 0; i < n; ++i) norm = std::hypot(norm, weights[4 * n + i] * systems.residual(4, i).first);
    EXPECT_LE(ending.norms[4], 1e-3);
    EXPECT_NEAR(ending.norms[4], double(norm), rounding<T>);
  });
}

TYPED_TEST(BatchedKrylov, SaysWhenItFallsShort) {
  for_each_method_and_size([](KrylovOptions options, int n) {
    if (n < 8) return;
    Systems<TypeParam> systems({n, 5}, safe_shift(n));
    options.zero_guess = true;
    options.tolerance = 1e-30;
    EXPECT_THAT(solve(systems, options).status, testing::Not(testing::Contains(Status::converged)));
    EXPECT_LT(systems.relative_residual(0), rounding<TypeParam>);
    options.max_iterations = 2;
    EXPECT_TRUE(all_are(solve(systems, options), Status::iteration_limit));
    EXPECT_GT(systems.relative_residual(0), rounding<TypeParam>);
  });
}

TEST(BatchedKrylovLimits, GmresSolvesACyclicShiftOnWhichBicgstabBreaksDown) {
  for (const int n : {2, 3, 8, 13, 32}) {
    Systems<double> systems({n, 1});
    systems.edit(0, [&](double& a, int i, int j) { a = i == (j + 1) % n ? 1 : 0; });
    for (int i = 0; i < n; ++i) systems.b[i] = i == 0 ? 1 : 0;
    KrylovOptions options;
    options.method = batched::Method::bicgstab;
    EXPECT_TRUE(all_are(solve(systems, options), Status::breakdown));
    const Ending ending = solve(systems, {});
    EXPECT_TRUE(all_are(ending, Status::converged));
    EXPECT_EQ(ending.iterations[0], n);
    EXPECT_DOUBLE_EQ(systems.x[n - 1], 1);
  }
}

TEST(BatchedKrylovLimits, TakesAnEmptyBatch) {
  Systems<double> systems({3, 0});
  EXPECT_TRUE(solve(systems, {}).status.empty());
}

TEST(BatchedKrylovLimits, RefusesBadInput) {
  const auto with = [](auto field, auto value) {
    return [=] {
      KrylovOptions options;
      options.*field = value;
      batched::Krylov<double>({3, 1}, options);
    };
  };
  EXPECT_THAT(with(&KrylovOptions::tolerance, -1.0), refuses("tolerance is -1"));
  EXPECT_THAT(with(&KrylovOptions::absolute_tolerance, NAN), refuses("absolute_tolerance is nan"));
  EXPECT_THAT(with(&KrylovOptions::max_iterations, -2), refuses("max_iterations is -2"));
  EXPECT_THAT(with(&KrylovOptions::restart, 33), refuses("restart is 33"));
  EXPECT_THAT([] { batched::Krylov<double>({129, 1}); }, refuses("size 129"));
  EXPECT_THAT([] { batched::Krylov<double>({3, std::int64_t(1) << 31}); }, refuses("2147483648 systems"));
  Systems<double> systems({3, 2});
  EXPECT_THAT([&] { solve(systems, {}, {1.0}); }, refuses("6 values for the weights, but got 1"));
}

}  // namespace

}  // namespace breccia::test
