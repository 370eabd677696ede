#include <breccia/precond/amg.hpp>
#include <breccia/tests/support/device.hpp>
#include <cmath>

namespace breccia::test {
namespace {

HostMatrix diffusion(int side, unsigned seed = 1, double storage = 1e-2) {
  return reservoir_matrix({side, side, side, 1, 0, seed, storage, 1.0});
}

template <class Real>
Csr<Real> scalar_matrix(const HostMatrix& host) {
  return {upload(host).pattern(), upload<Real>(host.values)};
}

template <class Real>
HostMatrix host_matrix(const Csr<Real>& a) {
  return {1, to_host(ExecutionSpace(), a.pattern.offsets), to_host(ExecutionSpace(), a.pattern.columns),
          download(a.values)};
}

template <class Real>
Values cycle(Amg<Real>& amg, const Values& b) {
  Kokkos::deep_copy(amg.rhs(), upload<Real>(b));
  amg.cycle();
  return download(amg.solution());
}

/// The relative residual after some cycles, used as a stationary method.
template <class Real>
double residual_after(int cycles, Amg<Real>& amg, const HostMatrix& a) {
  const Values b = random_values(a.size(), 3);
  Values x(b.size());
  for (int step = 0; step < cycles; ++step) {
    Values r = multiply(a, x);
    for (std::size_t i = 0; i < b.size(); ++i) r[i] = b[i] - r[i];
    const Values correction = cycle(amg, r);
    for (std::size_t i = 0; i < b.size(); ++i) x[i] += correction[i];
  }
  return relative_residual(a, b, x);
}

template <class Real>
class Multigrid : public testing::Test {
 protected:
  ExecutionSpace space_;
};
TYPED_TEST_SUITE(Multigrid, Reals, );

TYPED_TEST(Multigrid, CoarsePointsCoverThePointsThatOthersDependOn) {
  const HostMatrix a = diffusion(22);
  const Splitting splitting = coarsen(this->space_, scalar_matrix<TypeParam>(a), Halo(a.rows()), true);
  const auto index = to_host(this->space_, splitting.coarse_index);
  const auto strong = to_host(this->space_, splitting.strong);

  std::vector<bool> needed(a.rows()), covered(a.rows());
  int coarse = 0;
  for (int i = 0; i < a.rows(); ++i) {
    const double strongest = *std::min_element(a.values.begin() + a.offsets[i], a.values.begin() + a.offsets[i + 1]);
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      ASSERT_EQ(strong[k] != 0, a.values[k] <= 0.25 * strongest);
      if (strong[k] != 0) needed[a.columns[k]] = true;
      if (strong[k] != 0 && index[a.columns[k]] >= 0) covered[i] = true;
    }
    ASSERT_TRUE(index[i] == Splitting::fine || index[i] == coarse++);
  }
  for (int i = 0; i < a.rows(); ++i) ASSERT_TRUE(index[i] >= 0 || covered[i] || !needed[i]) << "row " << i;
  EXPECT_EQ(splitting.coarse_rows, coarse);
  EXPECT_LT(coarse, a.rows() / 2);
}

/// Joins a few cells to hundreds of others, as wells do, which makes for long rows in the products.
HostMatrix with_hubs(HostMatrix a) {
  BlockRows rows(a.rows());
  const auto add = [&](int i, int j, double value) { rows[i].try_emplace(j, 1).first->second[0] += value; };
  a.for_each(add);
  for (int hub = 1; hub <= 5; ++hub)
    for (int j = 100 + hub; j < a.rows(); j += a.rows() / (50 * hub))
      for (const auto& [from, to] : {std::pair(hub, j), std::pair(j, hub)}) add(from, from, 5), add(from, to, -5);
  return compress(1, rows);
}

TYPED_TEST(Multigrid, TransfersMatchTheHostAfterTheValuesChange) {
  const ExecutionSpace& space = this->space_;
  const Csr<TypeParam> a = scalar_matrix<TypeParam>(with_hubs(diffusion(22)));
  const int rows = a.pattern.rows;
  const Splitting splitting = coarsen(space, a, Halo(rows), true);
  CoarsePoints points(Halo{rows}, splitting.coarse_rows);
  const Interpolation<TypeParam> interpolation(space, a, Halo(rows), splitting, points);
  const Galerkin<TypeParam> galerkin(space, a.pattern, interpolation, points);
  const auto scratch = allocate<TypeParam>("scratch", galerkin.scratch_size(space) + slots * rows);

  const HostMatrix later = with_hubs(diffusion(22, 2, 0));  // other rock, and rows that sum to zero
  Kokkos::deep_copy(a.values, upload<TypeParam>(later.values));
  interpolation.update(space, a, scratch.data());
  galerkin.update(space, a, interpolation, scratch.data());

  const auto columns = to_host(space, interpolation.columns());
  const Values weights = download(interpolation.weights());
  const Values coarse_x = random_values(galerkin.coarse().pattern.rows, 1);
  Values x(rows), sums(rows);
  for (int e = 0; e < slots * rows; ++e) {
    if (columns[e] >= 0) x[e / slots] += weights[e] * coarse_x[columns[e]];
    sums[e / slots] += weights[e];
  }
  EXPECT_LT(relative_error(sums, Values(rows, 1)), rounding<TypeParam>) << "constants must be exact";

  const auto prolonged = filled(space, "x", rows, TypeParam(0));
  interpolation.prolong(space, upload<TypeParam>(coarse_x).data(), prolonged.data());
  EXPECT_LT(relative_error(download(prolonged), x), rounding<TypeParam>);

  const Values y = multiply(later, x);
  Values expected(coarse_x.size());
  for (int e = 0; e < slots * rows; ++e)
    if (columns[e] >= 0) expected[columns[e]] += weights[e] * y[e / slots];
  EXPECT_LT(relative_error(multiply(host_matrix(galerkin.restriction()), y), expected), rounding<TypeParam>);
  EXPECT_LT(relative_error(multiply(host_matrix(galerkin.coarse()), coarse_x), expected), rounding<TypeParam>);
}

TYPED_TEST(Multigrid, CycleMatchesAHostVCycleOnTwoLevels) {
  const HostMatrix a = diffusion(5);
  const Csr<TypeParam> matrix = scalar_matrix<TypeParam>(a);
  Amg<TypeParam> amg(this->space_, matrix, Halo(a.rows()));
  ASSERT_EQ(amg.matrices().size(), 2U);
  const Halo halo(a.rows());
  const Splitting splitting = coarsen(this->space_, matrix, halo, true);
  CoarsePoints points(halo, splitting.coarse_rows);
  const Interpolation<TypeParam> p(this->space_, matrix, halo, splitting, points);
  p.update(this->space_, matrix, allocate<TypeParam>("scratch", slots * a.rows()).data());
  const auto columns = to_host(this->space_, p.columns());
  const Values weights = download(p.weights());

  const Values b = random_values(a.size(), 1);
  Values x(b.size());
  const auto relax = [&] {
    const Values ax = multiply(a, x);
    for (int i = 0; i < a.rows(); ++i) {
      double total = 0;
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) total += std::abs(a.values[k]);
      x[i] += (b[i] - ax[i]) / std::max(a.values[a.find(i, i)], total / 1.7);
    }
  };
  relax();
  const Values ax = multiply(a, x);
  Values coarse(amg.matrices()[1].pattern.rows);
  for (std::size_t e = 0; e < columns.size(); ++e)
    if (columns[e] >= 0) coarse[columns[e]] += weights[e] * (b[e / slots] - ax[e / slots]);
  coarse = direct_solve(host_matrix(amg.matrices()[1]), coarse);
  for (std::size_t e = 0; e < columns.size(); ++e)
    if (columns[e] >= 0) x[e / slots] += weights[e] * coarse[columns[e]];
  relax();
  EXPECT_LT(relative_error(cycle(amg, b), x), 10 * rounding<TypeParam>);
}

TYPED_TEST(Multigrid, ConvergesAlikeOnSmallAndLargeGrids) {
  for (const int side : {10, 30}) {
    const HostMatrix a = diffusion(side);
    Amg<TypeParam> amg(this->space_, scalar_matrix<TypeParam>(a), Halo(a.rows()));
    EXPECT_GE(amg.matrices().size(), 3U);
    EXPECT_LE(amg.matrices().back().pattern.rows, dense_rows);
    EXPECT_LT(residual_after(12, amg, a), 1e-3) << "side " << side;
  }
}

TYPED_TEST(Multigrid, KeepsLessTheFurtherTheValuesMove) {
  HostMatrix host = diffusion(16);
  const Csr<TypeParam> a = scalar_matrix<TypeParam>(host);
  Amg<TypeParam> amg(this->space_, a, Halo(host.rows()));
  const auto scaled_by = [&](double factor) {
    for (double& value : host.values) value *= factor;
    Kokkos::deep_copy(a.values, upload<TypeParam>(host.values));
    return amg.update(Reuse::coarse_levels);
  };
  EXPECT_EQ(scaled_by(1.01), Reuse::coarse_levels);
  for (const double factor : {1.8, 1 / 1.8, 1.8}) {  // often enough for a recorded graph to replay
    EXPECT_EQ(scaled_by(factor), Reuse::structure);
    EXPECT_LT(residual_after(12, amg, host), 1e-3);
  }
  EXPECT_EQ(scaled_by(10), Reuse::nothing);
}

TYPED_TEST(Multigrid, CouplingsThatOpenLaterAreInterpolated) {
  const HostMatrix open = diffusion(16);
  HostMatrix sealed = open;
  sealed.for_each([](int i, int j, double& value) { value = i != j && (i % 97 == 0 || j % 97 == 0) ? 0 : value; });
  const Csr<TypeParam> a = scalar_matrix<TypeParam>(sealed);
  Amg<TypeParam> amg(this->space_, a, Halo(open.rows()));
  Kokkos::deep_copy(a.values, upload<TypeParam>(open.values));
  ASSERT_EQ(amg.update(Reuse::structure), Reuse::structure);
  EXPECT_LT(residual_after(12, amg, open), 1e-2);
}

TYPED_TEST(Multigrid, SmallMatricesAreInvertedWithPivoting) {
  for (const int rows : {1, 2, 33, dense_rows}) {
    HostMatrix a = random_matrix(rows, 1, rows);
    for (int& column : a.columns) column = (column + 1) % rows;  // moves the large entries off the diagonal
    Amg<TypeParam> amg(this->space_, scalar_matrix<TypeParam>(a), Halo(rows));
    const Values b = random_values(rows, 1);
    EXPECT_LT(relative_error(cycle(amg, b), direct_solve(a, b)), rounding<TypeParam>) << rows << " rows";
  }
}

TYPED_TEST(Multigrid, ASingularCoarsestLevelGivesASolution) {
  const HostMatrix a = from_dense({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}});
  Amg<TypeParam> amg(this->space_, scalar_matrix<TypeParam>(a), Halo(3));
  const Values b{1, 2, -3};
  EXPECT_LT(relative_residual(a, b, cycle(amg, b)), rounding<TypeParam>);
}

TYPED_TEST(Multigrid, StalledCoarseningFallsBackOnASparseDirectSolve) {
  HostMatrix a = diffusion(8);
  for (double& value : a.values) value = std::abs(value);
  Amg<TypeParam> amg(this->space_, scalar_matrix<TypeParam>(a), Halo(a.rows()));
  EXPECT_EQ(amg.matrices().size(), 1U);
  const Values b = random_values(a.rows(), 1);
  a.values = rounded<TypeParam>(a.values);
  EXPECT_LT(relative_error(cycle(amg, b), direct_solve(a, b)), 1e-12 + rounding<TypeParam>);  // its condition is 1e4
}

TYPED_TEST(Multigrid, NothingIsBuiltOnValuesThatAreNotFinite) {
  HostMatrix a = diffusion(8);
  a.values.assign(a.values.size(), NAN);
  const Splitting splitting = coarsen(this->space_, scalar_matrix<TypeParam>(a), Halo(a.rows()), true);
  EXPECT_EQ(splitting.coarse_rows, 0);
}

TYPED_TEST(Multigrid, ARowCoupledToAllOthersMakesNoDenseLevel) {
  const int n = 3000;
  BlockRows rows(n);
  for (int i = 1; i < n; ++i) {
    rows[i] = {{0, {-1}}, {i - 1, {-1}}, {i, {3.1}}};
    if (i + 1 < n) rows[i][i + 1] = {-1};
    rows[0][i] = {-1};
  }
  rows[0][0] = {n};
  Amg<TypeParam> amg(this->space_, scalar_matrix<TypeParam>(compress(1, rows)), Halo(n));
  const HostMatrix coarse = host_matrix(amg.matrices().at(1));
  for (int i = 0; i < coarse.rows(); ++i) ASSERT_LT(coarse.offsets[i + 1] - coarse.offsets[i], 10);
}

}  // namespace
}  // namespace breccia::test
