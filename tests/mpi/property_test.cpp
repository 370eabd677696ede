// Systems, options and ranks drawn at random, against UMFPACK. --gtest_random_seed=N draws others.
#include <breccia/tests/mpi/spread.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <breccia/tests/support/ranks.hpp>
#include <cmath>
#include <random>

namespace breccia::test {
namespace {

constexpr int draws = 200;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}
  int between(int least, int most) { return least + int(random_() % (most - least + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  unsigned seed() { return random_(); }
  template <class T>
  T one_of(const std::vector<T>& list) {
    return list[between(0, int(list.size()) - 1)];
  }

 private:
  std::mt19937 random_;
};

/// Diagonally dominant, on a graph with no locality, and with rows of any length down to the diagonal alone.
HostMatrix scattered_matrix(Dice& dice, int block_size) {
  const int n = dice.between(1, 300), b = block_size, longest = dice.one_of<int>({0, 1, 4, 12});
  BlockRows rows(n);
  for (int i = 0; i < n; ++i) {
    for (int k = dice.between(0, longest); k >= 0; --k)
      rows[i][k == 0 ? i : dice.between(0, n - 1)] = random_values(std::size_t(b) * b, dice.seed());
    for (int r = 0; r < b; ++r) rows[i][i][r * b + (r + 1) % b] = 1.5 * b * double(rows[i].size());
  }
  return compress(b, rows);
}

struct Draw {
  explicit Draw(unsigned seed) : dice(seed) {
    draw_matrix();
    draw_options();
    if (!definite && dice.one_in(3))
      for (int w = dice.between(1, 4); w > 0; --w)
        wells.push_back(
            random_well(matrix, {dice.between(1, 4), dice.between(0, 12), dice.between(0, 3)}, dice.seed()));
    transposed = dice.one_in(4);
    ranks = dice.one_of<int>({1, 1, 2, 3, 5, 8, 17});
    run = dice.one_in(2) ? matrix.rows() / ranks + 1 : dice.between(1, 40);
    b = random_values(matrix.size(), dice.seed());
    const HostMatrix whole = assembled(matrix, wells);
    expected = direct_solve(transposed ? test::transposed(whole) : whole, b);
    draw_units();
  }

  void draw_matrix() {
    const int size = dice.one_of(block_sizes), kind = dice.between(0, 4);
    definite = kind == 0;
    if (kind == 0) matrix = definite_matrix(dice.between(1, 8), size);
    if (kind == 1) matrix = random_matrix(dice.between(1, 400), size, dice.seed());
    if (kind == 2) matrix = scattered_matrix(dice, size);
    if (kind > 2)
      matrix = reservoir_matrix({dice.between(1, 14), dice.between(1, 12), dice.between(1, 6), size,
                                 dice.between(0, size - 1), dice.seed(), 10.0, 0.03});
    description = text("kind ", kind, ", ", matrix.rows(), " rows of size ", size);
  }

  void draw_options() {
    options.tolerance = 1e-11;
    options.max_iterations = 3000;
    if (dice.one_in(3)) return;
    std::tie(options.method, options.precond) = dice.one_of(pairings(matrix.block_size));
    if (definite && options.method == Method::gmres && options.precond != Precond::cpr) options.method = Method::cg;
    const std::map<std::string, std::vector<std::string>> choices{{"ordering", {"natural", "colouring"}},
                                                                  {"precision", {"mixed", "full"}},
                                                                  {"smoother", {"ilu0"}},
                                                                  {"stage_order", {"smoother_first", "symmetric"}},
                                                                  {"weights", {"quasi_impes", "column_sums"}},
                                                                  {"amg_sweeps", {"1", "2"}},
                                                                  {"subdomains", {"2", "7"}}};
    for (const auto& [key, values] : choices)
      if (dice.one_in(4)) options.set(key, dice.one_of(values));
  }

  /// Scales the equations, the unknowns and the whole. The residual is a sum over the equations, so
  /// their units may differ only by what the tolerance can spare.
  void draw_units() {
    const int n = matrix.size(), size = matrix.block_size;
    const bool free = options.precond != Precond::none && options.method != Method::cg;
    const auto units = [&](double decades, int period) {
      Values list = random_values(n, dice.seed());
      for (int i = n - 1; i >= 0; --i) list[i] = std::pow(10, (free ? decades : 0) * list[i % period]);
      return list;
    };
    const double whole = std::pow(10, dice.between(-30, 30));
    const int row_period = dice.one_of<int>({1, size, n}), column_period = dice.one_of<int>({1, size, n});
    Values rows = units(1, row_period), columns = units(dice.one_of<double>({1, 4}), column_period);
    // Multigrid needs one unit of pressure in all cells. Only the default choice can leave it where they differ.
    const bool multigrid = options.precond == Precond::cpr || options.precond == Precond::amg;
    may_fail = multigrid ? column_period == n || (transposed && row_period == n)
                         : options.precond == Precond::none && options.method != Method::direct;
    for (int i = 0; i < n; ++i) b[i] *= rows[i] *= whole;
    unknown_units = columns;
    if (transposed) std::swap(rows, columns);
    matrix.for_each([&](int i, int j, double& value) { value *= rows[i] * columns[j]; });
    for (Well& well : wells)
      for (std::size_t k = 0; k < well.b.size(); ++k) {
        const std::size_t i = std::size_t(well.cells[k / size / well.equations]) * size + k % size;
        well.b[k] *= columns[i];
        well.c[k] *= rows[i];
      }
  }

  Dice dice;
  HostMatrix matrix;
  bool definite = false, transposed = false, may_fail = false;
  std::vector<Well> wells;
  Options options;
  int ranks = 1, run = 1;
  Values b, unknown_units;
  Values expected;  // before the scaling
  std::string description;
};

TEST(Properties, AnySystemOnAnyRanksAgreesWithUmfpack) {
  for (int n = 0; n < draws; ++n) {
    const unsigned seed = unsigned(GTEST_FLAG_GET(random_seed)) * draws + n;
    const Draw draw(seed);
    SCOPED_TRACE(text("draw ", seed, ": ", draw.description, ", ", draw.wells.size(), " wells, ", draw.ranks,
                      " ranks, ", name(draw.options.method), " with ", name(draw.options.precond),
                      draw.transposed ? ", transposed" : ""));
    Solved solved;
    on_ranks(draw.ranks, [&](const Ranks& ranks) {
      solved = Spread(ranks, draw.matrix, draw.b, draw.wells, draw.run).solve(draw.options, draw.transposed);
    });
    const HostMatrix whole = assembled(draw.matrix, draw.wells);
    expect_honest(solved, draw.transposed ? transposed(whole) : whole, draw.b, draw.options);
    if (draw.may_fail && solved.status != Status::converged) continue;
    EXPECT_EQ(solved.status, Status::converged) << solved.message;
    for (std::size_t i = 0; i < solved.x.size(); ++i) solved.x[i] *= draw.unknown_units[i];
    EXPECT_LT(relative_error(solved.x, draw.expected), 1e-7);
  }
}

}  // namespace
}  // namespace breccia::test
