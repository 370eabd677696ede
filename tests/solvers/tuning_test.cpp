// The options and the caller's own parts, seen through `precondition` where that pins them down.
#include <breccia/tests/solvers/fixtures.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <cmath>
#include <numeric>

namespace breccia::test {
namespace {

using Keys = std::map<std::string, std::string>;

Values applied(Solver<double>& solver, Values r) {
  EXPECT_EQ(solver.precondition(r, r), std::nullopt);
  return r;
}

Values applied(const HostMatrix& host, Keys keys, const Values& r) {
  keys.try_emplace("precision", "full");
  Solver<double> solver(upload(host), options_of(keys));
  return applied(solver, r);
}

Values sum(Values x, double factor, const Values& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * y[i];
  return x;
}

double dot(const Values& x, const Values& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); }

/// The blocks that `keep(row, column)` passes, moved to `positions`.
template <class Keep>
HostMatrix filtered(HostMatrix a, const Keep& keep, const std::vector<int>& positions = {}) {
  const int b = a.block_size;
  const auto place = [&](int i) { return positions.empty() ? i : positions[i]; };
  BlockRows rows(a.rows());
  a.for_each([&](int i, int j, double value) {
    if (keep(i / b, j / b))
      rows[place(i / b)].try_emplace(place(j / b), b * b).first->second[i % b * b + j % b] = value;
  });
  return compress(b, rows);
}

/// Cells store fluid differently, so that the kinds of weights differ.
HostMatrix varied_reservoir() {
  HostMatrix a = reservoir_matrix({20, 16, 10, 3, 1, 1, 1e-2, 1.0});
  const Values noise = random_values(a.rows(), 7);
  for (int i = 0; i < a.rows(); ++i) a.at(a.find(i, i), 0, 0) += 0.2 * noise[i];
  return a;
}

class Tuning : public testing::Test {
 protected:
  const HostMatrix host_ = varied_reservoir();
  const Values r_ = random_values(host_.size(), 1);
};

TEST_F(Tuning, EveryVariantOfCprConvergesAndDiffersFromTheDefault) {
  const Values usual = applied(host_, {}, r_);
  for (const auto& [key, value] : std::multimap<std::string, std::string>{{"weights", "quasi_impes"},
                                                                          {"stage_order", "smoother_first"},
                                                                          {"stage_order", "symmetric"},
                                                                          {"smoothing_steps", "3"},
                                                                          {"amg_sweeps", "2"},
                                                                          {"damping", "0.8"},
                                                                          {"ordering", "colouring"},
                                                                          {"relaxation", "0.9"},
                                                                          {"subdomains", "5"}}) {
    const Solved solved = solve_checked(host_, r_, options_of({{key, value}}));
    EXPECT_EQ(solved.status, Status::converged) << key;
    EXPECT_LE(solved.iterations, 45) << key;
    EXPECT_GT(relative_error(applied(host_, {{key, value}}, r_), usual), 1e-4) << key;
  }
}

TEST_F(Tuning, FurtherSmoothingStepsWorkOnTheResidual) {
  const Values once = applied(host_, {}, r_);
  const Values step = applied(host_, {{"precond", "dilu"}}, sum(r_, -1, multiply(host_, once)));
  EXPECT_LT(relative_error(applied(host_, {{"smoothing_steps", "2"}}, r_), sum(once, 1, step)), 1e-10);

  const Values first = applied(host_, {{"precond", "dilu"}}, r_);
  const Values rest = applied(host_, {}, sum(r_, -1, multiply(host_, first)));
  EXPECT_LT(relative_error(applied(host_, {{"stage_order", "symmetric"}}, r_), sum(first, 1, rest)), 1e-10);
}

TEST_F(Tuning, TheTransposedPreconditionerIsTheTranspose) {
  const Values y = random_values(r_.size(), 2);
  for (const Keys& keys : std::vector<Keys>{{},
                                            {{"stage_order", "smoother_first"}, {"amg_sweeps", "2"}},
                                            {{"precond", "ilu0"}},
                                            {{"precond", "dilu"}, {"ordering", "colouring"}}}) {
    Options options = options_of(keys);
    options.precision = Precision::full;
    Solver<double> solver(upload(host_), options);
    Values z(y.size());
    EXPECT_EQ(solver.precondition_transposed(y, z), std::nullopt);
    EXPECT_NEAR(dot(z, r_) / dot(y, applied(solver, r_)), 1, 1e-9);
  }
}

TEST_F(Tuning, PreconditionTakesAnyUnitsAndSaysWhenItFails) {
  Solver<double> solver(upload(host_));
  const Values z = applied(solver, r_), zero(r_.size());
  for (const double unit : {0x1p-400, 0x1p400}) EXPECT_EQ(applied(solver, sum(zero, unit, r_)), sum(zero, unit, z));

  HostMatrix singular = host_;
  singular.for_each([](int i, int /*j*/, double& value) { value = i == 9 ? 0 : value; });
  Values out(r_.size());
  EXPECT_EQ(Solver<double>(upload(singular)).precondition(r_, out), Status::singular_block);
  EXPECT_THAT(out, testing::Each(testing::IsNan()));
  EXPECT_EQ(solver.precondition(out, out), Status::non_finite);
}

TEST_F(Tuning, ThePermutationGivesTheOrderOfElimination) {
  for (const char* ordering : {"auto", "natural", "colouring"}) {
    Solver<double> solver(upload(host_), options_of({{"precond", "ilu0"}, {"ordering", ordering}}));
    const Permutation order = solver.permutation();
    const auto moved = [&](const Values& x) {
      Values y(x.size());
      for (std::size_t i = 0; i < x.size(); ++i) y[i] = x[3 * order.rows[i / 3] + i % 3];
      return y;
    };
    const HostMatrix permuted = filtered(
        host_, [](int, int) { return true; }, order.positions);
    EXPECT_LT(relative_error(moved(applied(solver, r_)),
                             applied(permuted, {{"precond", "ilu0"}, {"ordering", "natural"}}, moved(r_))),
              1e-12)
        << ordering;
  }
  const Permutation colours = Solver<double>(upload(host_), options_of({{"ordering", "colouring"}})).permutation();
  for (int i = 0; i < host_.rows(); ++i)
    ASSERT_EQ(colours.positions[i] >= host_.rows() / 2, (i + i / 20 + i / 320) % 2 == 1);
  EXPECT_THAT(
      [&] {
        Solver<double>(upload(host_), options_of({{"precond", "none"}})).permutation();
      },
      refuses("no order"));
}

TEST_F(Tuning, SubdomainsAndASecondMatrixDropCouplingsFromTheFactorsAlone) {
  const int quarter = host_.rows() / 4;
  const HostMatrix cut = filtered(host_, [&](int i, int j) { return i / quarter == j / quarter; });
  const Keys ilu0{{"precond", "ilu0"}, {"ordering", "natural"}};
  const Values expected = applied(cut, ilu0, r_);
  Keys keys = ilu0;
  keys["subdomains"] = "4";
  keys["relaxation"] = "0.5";
  EXPECT_LT(relative_error(applied(host_, keys, r_), sum(expected, -0.5, expected)), 1e-12);

  Solver<double> solver(upload(host_), upload(cut), options_of(ilu0));
  EXPECT_LT(relative_error(applied(solver, r_), expected), 1e-12);
  Solver<double> cpr(upload(host_), upload(cut));
  EXPECT_EQ(solve_checked(cpr, host_, r_).status, Status::converged);
  Values x(r_.size());
  EXPECT_EQ(cpr.solve_transposed(r_, x).status, Status::converged);
  EXPECT_THAT([&] { return Solver<double>(upload(host_), upload(mild_reservoir(3))); },
              refuses("second matrix has 120"));
}

TEST_F(Tuning, TheCallersWeightsReplaceTheBuiltInOnes) {
  // Quasi-IMPES weights solve D^T w = the pressure's unit vector.
  Values weights;
  for (int i = 0; i < host_.rows(); ++i) {
    const auto d = host_.values.begin() + std::ptrdiff_t(9) * host_.find(i, i);
    const Values w = direct_solve(transposed(from_dense({{d, d + 3}, {d + 3, d + 6}, {d + 6, d + 9}})), {0, 1, 0});
    weights.insert(weights.end(), w.begin(), w.end());
  }
  Solver<double> solver(upload(host_), options_of({{"precision", "full"}}));
  solver.update();
  solver.set_weights(weights);
  EXPECT_LT(relative_error(applied(solver, r_), applied(host_, {{"weights", "quasi_impes"}}, r_)), 1e-8);
  solver.set_weights(Values(weights.size(), NAN));
  EXPECT_EQ(solve_checked(solver, host_, r_).status, Status::converged);
  EXPECT_THAT([&] { solver.set_weights(Values(3)); }, refuses("weights has 3 entries"));
}

TEST_F(Tuning, TheReuseOptionsSetHowOftenGridsAreBuilt) {
  const auto rebuilds = [&](const Keys& keys) {
    Solver<double> solver(upload(host_), options_of(keys));
    for (int step = 0; step < 7; ++step) EXPECT_EQ(solve_checked(solver, host_, r_).status, Status::converged);
    return solver.rebuilds();
  };
  EXPECT_EQ(rebuilds({}), 1);
  EXPECT_EQ(rebuilds({{"reuse", "nothing"}}), 7);
  EXPECT_EQ(rebuilds({{"reuse", "grids"}}), 1);
  EXPECT_EQ(rebuilds({{"reuse", "hierarchy"}, {"rebuild_interval", "3"}}), 3);
}

/// The caller's map, through the host.
LinearMap<double> through_host(const std::function<Values(const Values&)>& map) {
  return [map](const Vector<const double>& input, const Vector<double>& output) {
    const Vector<double> copy = allocate<double>("copy", input.size());
    Kokkos::deep_copy(copy, input);
    Kokkos::deep_copy(output, upload<double>(map(download(copy))));
  };
}

TEST(CallersOwn, OperatorIsSolvedWhileTheMatrixFeedsThePreconditioner) {
  const HostMatrix host = mild_reservoir(2), other = assembled(host, mixed_wells(host, 1)), adjoint = transposed(other);
  const Values b = random_values(host.size(), 1);
  const auto product = through_host([&](const Values& x) { return multiply(other, x); });
  Solver<double> solver(upload(host));
  solver.set_operator(product);
  EXPECT_EQ(solve_checked(solver, other, b).status, Status::converged);
  Values x(b.size());
  EXPECT_THAT([&] { solver.solve_transposed(b, x); }, refuses("without its transpose"));
  solver.set_operator(product, through_host([&](const Values& y) { return multiply(adjoint, y); }));
  solver.solve_transposed(b, x);
  EXPECT_LE(relative_residual(adjoint, b, x), 1e-8);
  solver.set_operator({});
  EXPECT_EQ(solve_checked(solver, host, b).status, Status::converged);
}

TEST(CallersOwn, PreconditionerReplacesTheBuiltInOne) {
  const HostMatrix host = mild_reservoir(2);
  const Values b = random_values(host.size(), 1);
  for (const char* method : {"auto", "bicgstab"}) {
    Solver<double> solver(upload(host), options_of({{"method", method}}));
    const int usual = solve_checked(solver, host, b).iterations;
    solver.set_preconditioner(through_host([&](const Values& r) { return direct_solve(host, r); }));
    EXPECT_EQ(solve_checked(solver, host, b).iterations, 1);
    solver.set_preconditioner(through_host([](const Values& r) { return Values(r.size()); }));
    EXPECT_THAT(solve_checked(solver, host, b).message, testing::HasSubstr("the caller's preconditioner"));
    solver.set_preconditioner({});
    EXPECT_EQ(solve_checked(solver, host, b).iterations, usual);
  }
}

}  // namespace
}  // namespace breccia::test
