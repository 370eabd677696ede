#include <breccia/precond/preconditioners.hpp>
#include <breccia/precond/pressure_system.hpp>
#include <breccia/tests/support/device.hpp>
#include <cmath>

namespace breccia::test {
namespace {

HostMatrix reservoir(int block_size, int pressure_index) {
  return reservoir_matrix({14, 12, 8, block_size, pressure_index});
}

TEST(PressureProbe, FindsAnyUnknownInAnyUnits) {
  for (const int b : block_sizes)
    for (int p = 0; p < b; ++p) {
      HostMatrix host = reservoir(b, p);
      const Pressure found = find_pressure(upload(host), std::nullopt);
      EXPECT_EQ(found.index, p);
      EXPECT_TRUE(found.elliptic);
      EXPECT_TRUE(found.conservative);

      const Values exponents = random_values(host.size() + b, 1);
      host.for_each(
          [&](int i, int j, double& value) { value *= std::pow(10, 6 * (exponents[i + b] + exponents[j % b])); });
      const Pressure scaled = find_pressure(upload(host), std::nullopt);
      EXPECT_EQ(scaled.index, p);
      EXPECT_TRUE(scaled.elliptic);
      EXPECT_FALSE(scaled.conservative);
    }
}

TEST(PressureProbe, SeesNoPressureInARandomMatrix) {
  for (const int b : block_sizes) EXPECT_FALSE(find_pressure(upload(random_matrix(2000, b, 1)), std::nullopt).elliptic);
}

template <class Real>
void expect_pressure_system(const HostMatrix& host, const Pressure& pressure) {
  const int b = host.block_size;
  const int p = pressure.index;
  SCOPED_TRACE(text("block size ", b, ", pressure ", p, ", conservative ", pressure.conservative));
  const System<double> solved(upload(host));
  PressureSystem<double, Real> system(solved, pressure, pressure.conservative);
  system.update(4);
  const Values w = download(system.weights());

  Values cancelled(host.size()), expected(host.columns.size());
  for (int i = 0; i < host.rows(); ++i)
    for (int k = host.offsets[i]; k < host.offsets[i + 1]; ++k)
      for (int e = 0, j = host.columns[k]; e < b * b; ++e) {
        if (e % b == p) expected[k] += 4 * w[i * b + e / b] * host.at(k, e / b, p);
        if (e % b != p && (pressure.conservative || i == j))
          cancelled[j * b + e % b] += w[j * b + e / b] * host.at(k, e / b, e % b);
      }
  for (int i = 0; i < host.size(); ++i) ASSERT_NEAR(cancelled[i] / w[i / b * b], 0, rounding<Real>);
  EXPECT_LT(relative_error(download(system.matrix().values), expected), rounding<Real>);
  for (int i = 0; i < host.rows(); ++i) ASSERT_GT(expected[host.find(i, i)], 0);

  const Values r = random_values(host.size(), 1);
  Values weighted(host.rows());
  for (int i = 0; i < host.size(); ++i) weighted[i / b] += w[i] * r[i];
  const auto rhs = allocate<Real>("rhs", host.rows());
  system.restrict_to_pressure(upload<double>(r).data(), rhs.data());
  EXPECT_LT(relative_error(download(rhs), weighted), rounding<Real>);

  Values correction = random_values(host.rows(), 2), x(host.size()), reversed(host.rows()), left(host.size());
  for (int i = 0; i < host.rows(); ++i) {
    x[i * b + p] = 4 * (correction[i] *= 1e5);
    reversed[i] = host.rows() - 1 - i;
  }
  const Values product = multiply(host, x);
  for (int i = 0; i < host.size(); ++i) left[int(reversed[i / b]) * b + i % b] = r[i] - product[i];
  const auto remainder = allocate<Real>("remainder", host.size());
  system.subtract_pressure(upload<double>(r).data(), upload<Real>(correction).data(), upload<int>(reversed).data(),
                           remainder.data());
  EXPECT_LT(relative_error(download(remainder), left), rounding<Real>);
}

template <class Real>
class Cpr : public testing::Test {};
TYPED_TEST_SUITE(Cpr, Reals, );

TYPED_TEST(Cpr, PressureSystemMatchesTheHost) {
  for (const int b : block_sizes)
    for (int p = 0; p < b; ++p) {
      const HostMatrix host = reservoir(b, p);
      for (const bool conservative : {true, false}) expect_pressure_system<TypeParam>(host, {p, true, conservative});
    }
}

TYPED_TEST(Cpr, IsLinear) {
  for (const int b : block_sizes) {
    const BlockMatrix<double> a = upload(reservoir_matrix({20, 20, 10, b, b - 1, 1, 1e-2, 1.0}));
    const auto pattern =
        std::make_shared<FactorPattern>(a.space(), a.pattern(), a.diagonal_entries(), Elimination::tuned);
    const System<double> system(a);
    const auto m = make_preconditioner<double, TypeParam>(
        system, {PressureStage<double>{&system, {b - 1, true, true}, true, {}, {0}},
                 FactorStage<double>{a, pattern, Updates::diagonal}});
    m->update(Reuse::nothing);
    const auto apply = [&](const Values& r) {
      const auto z = upload<double>(Values(r.size(), NAN));
      m->apply(upload<double>(r), z);
      return download(z);
    };

    const Values x = random_values(a.size(), 1);
    const Values y = random_values(a.size(), 2);
    const Values mx = apply(x);
    Values sum = y, expected = apply(y);
    for (std::size_t i = 0; i < x.size(); ++i) {
      sum[i] += 3 * x[i];
      expected[i] += 3 * mx[i];
    }
    EXPECT_LT(relative_error(apply(sum), expected), 10 * rounding<TypeParam>) << "block size " << b;
    EXPECT_THAT(apply(Values(x.size())), testing::Each(0.0));
  }
}

}  // namespace
}  // namespace breccia::test
