// Seeded batches of any shape and units, with bad systems mixed in, against UMFPACK.
#include <breccia/solvers/batched/krylov.hpp>
#include <breccia/solvers/batched/lu.hpp>
#include <breccia/tests/solvers/batched/systems.hpp>
#include <numeric>

namespace breccia::test {

namespace {

constexpr int seeds = 60;

template <class T>
class BatchedProperty : public testing::Test {};
TYPED_TEST_SUITE(BatchedProperty, Scalars);

enum class Fault { none, singular, in_matrix, in_b };

/// Well-conditioned systems, in random units. Without `shuffle` their diagonals are dominant.
template <class T>
class Draw {
 public:
  Draw(unsigned seed, bool shuffle) : random_(seed), systems(draw_shape()) {
    for (int k = 0; k < systems.shape.count; ++k) {
      draw_system(k, shuffle);
      faults.push_back(below(4) == 0 ? Fault(1 + below(3)) : Fault::none);
      spoil(k);
    }
  }

  /// How far system k's x is from UMFPACK's, with the units taken out.
  double error(int k) const {
    const int n = systems.shape.size;
    Values x(n);
    for (int j = 0; j < n; ++j) x[j] = double(systems.x[k * n + j]) * column_units_[k * n + j];
    return relative_error(x, solutions_[k]);
  }

 private:
  int below(int limit) { return int(random_() % limit); }

  batched::Shape draw_shape() {
    const int size = 1 + below(batched::max_size >> below(6));
    return {size, 1 + below(size <= 8 ? 150 : size <= 32 ? 35 : 10), batched::Layout(below(2))};
  }

  void draw_system(int k, bool shuffle) {
    const int n = systems.shape.size, range = 1 + below(std::numeric_limits<T>::max_exponent / 6);
    const auto unit = [&] { return std::ldexp(T(1), below(2 * range + 1) - range); };
    std::vector<int> strong(n);  // the column of each row's largest entry
    std::iota(strong.begin(), strong.end(), 0);
    for (int i = 1; i < n && shuffle; ++i) std::swap(strong[i], strong[below(i + 1)]);

    std::vector<Values> plain(n, Values(n));
    const Values b(systems.b.begin() + k * n, systems.b.begin() + (k + 1) * n);
    for (int i = 0; i < n; ++i) {
      weights.push_back(unit());
      column_units_.push_back(unit());
      systems.b[k * n + i] /= weights.back();
    }
    systems.edit(k, [&](T& a, int i, int j) {
      if (j == strong[i]) a += T(n + 2);
      plain[i][j] = a;
      a = a * column_units_[k * n + j] / weights[k * n + i];
    });
    solutions_.push_back(direct_solve(from_dense(plain), b));
  }

  void spoil(int k) {
    const int n = systems.shape.size, row = below(n), column = below(n);
    const T poison = below(2) == 0 ? NAN : -INFINITY;
    if (faults[k] == Fault::singular) {
      systems.edit(k, [&](T& a, int i, int) { a = i == row ? 0 : a; });
      systems.b[k * n + row] = 1 / weights[k * n + row];  // so that no x comes close
    }
    if (faults[k] == Fault::in_matrix) systems.a(k, row, column) = poison;
    if (faults[k] == Fault::in_b) systems.b[k * n + row] = poison;
  }

  std::mt19937 random_;
  std::vector<T> column_units_;
  std::vector<Values> solutions_;

 public:
  Systems<T> systems;
  std::vector<T> weights;  ///< They undo the rows' units.
  std::vector<Fault> faults;
};

/// Checks each system's status and x, and the summary of the failures.
template <class T>
void check(const Draw<T>& draw, const batched::Batch<T>& solver, const testing::Matcher<Status>& if_singular,
           double error) {
  const std::vector<Status> found = statuses(solver);
  batched::Failures expected;
  for (int k = 0; k < solver.shape().count; ++k) {
    SCOPED_TRACE(text("system ", k, " of ", solver.shape().count, ", of size ", solver.shape().size));
    if (draw.faults[k] == Fault::none) {
      ASSERT_EQ(name(found[k]), "converged");
      ASSERT_LT(draw.error(k), error);
      continue;
    }
    if (expected.count++ == 0) expected.first = k;
    ASSERT_THAT(found[k], draw.faults[k] == Fault::singular ? if_singular : Status::non_finite);
  }
  EXPECT_EQ(solver.failures().count, expected.count);
  EXPECT_EQ(solver.failures().first, expected.first);
}

TYPED_TEST(BatchedProperty, LuAgreesWithUmfpack) {
  for (int seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(text("seed ", seed));
    Draw<TypeParam> draw(seed, true);
    Systems<TypeParam>& systems = draw.systems;
    batched::Lu<TypeParam> lu(systems.shape);
    std::fill(systems.x.begin(), systems.x.end(), NAN);
    if (seed % 2 == 0) {
      lu.factor_and_solve(systems.matrices, systems.b, systems.x);
    } else {
      lu.factor(systems.matrices);
      lu.solve(systems.b, systems.x);
    }
    // The columns' units sway the choice of pivots, which lets the entries grow.
    check(draw, lu, Status::singular_block, 1e3 * rounding<TypeParam>);
  }
}

TYPED_TEST(BatchedProperty, KrylovMethodsAgreeWithUmfpack) {
  for (int seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(text("seed ", seed));
    Draw<TypeParam> draw(seed, false);
    Systems<TypeParam>& systems = draw.systems;
    batched::KrylovOptions options;
    options.method = seed % 2 == 0 ? batched::Method::gmres : batched::Method::bicgstab;
    options.restart = 2 + seed % (batched::max_restart - 1);
    options.max_iterations = 50;
    options.zero_guess = seed % 3 == 0;
    batched::Krylov<TypeParam> krylov(systems.shape, options);
    const bool in_place = seed % 5 < 2;
    systems.x = in_place ? systems.b : std::vector<TypeParam>(systems.x.size(), NAN);
    krylov.solve(systems.matrices, in_place ? systems.x : systems.b, systems.x, draw.weights);
    check(draw, krylov, testing::AnyOf(Status::breakdown, Status::iteration_limit), 3 * *krylov.options().tolerance);
  }
}

}  // namespace

}  // namespace breccia::test
