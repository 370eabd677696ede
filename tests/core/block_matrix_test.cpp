#include <breccia/core/diagnosis.hpp>
#include <breccia/tests/support/device.hpp>
#include <cmath>

namespace breccia::test {
namespace {

template <class Scalar>
class Product : public testing::Test {};
TYPED_TEST_SUITE(Product, Scalars, );

TYPED_TEST(Product, MatchesTheHostForEveryBlockSize) {
  for (const int b : block_sizes)
    for (const int rows : {1, 37, 3001}) {
      const HostMatrix host = random_matrix(rows, b, b);
      const Values x = random_values(host.size(), 2);
      const auto y = upload<TypeParam>(Values(host.size(), NAN));
      upload<TypeParam>(host).apply(upload<TypeParam>(x), y);
      EXPECT_LT(relative_error(download(y), multiply(host, x)), rounding<TypeParam>) << "block size " << b;
    }
}

TYPED_TEST(Product, ResidualIsEvaluatedInDouble) {
  for (const int block_size : block_sizes) {
    HostMatrix host = random_matrix(300, block_size, 1);
    host.values = rounded<TypeParam>(host.values);
    const Values x = rounded<TypeParam>(random_values(host.size(), 2));
    Values expected = multiply(host, x);
    const Values b = rounded<float>(expected);  // so the residual is lost in float arithmetic
    for (int i = 0; i < host.size(); ++i) expected[i] = 4 * (b[i] - expected[i]);

    const auto r = upload<TypeParam>(Values(host.size(), NAN));
    upload<TypeParam>(host).residual(upload<TypeParam>(b), upload<TypeParam>(x), 4, r);
    EXPECT_LT(relative_error(download(r), expected), 1e-6) << "block size " << block_size;
  }
}

TEST(BlockMatrix, EmptyRowsGiveZero) {
  const HostMatrix host{1, {0, 0, 1, 1}, {2}, {5}};
  const auto y = upload<double>(Values(3, NAN));
  upload(host).apply(upload<double>(Values{1, 2, 3}), y);
  EXPECT_EQ(download(y), (Values{0, 15, 0}));
}

TEST(BlockMatrix, TakesViewsOfAnyIntegerInAnyMemory) {
  const std::vector<std::size_t> offsets{0, 2, 3};
  int columns[] = {1, 0, 1};
  BlockMatrix<double> a(1, to_device(ExecutionSpace(), "offsets", offsets), wrap(columns, 3));
  EXPECT_EQ(download(a.values()), (Values{0, 0, 0}));

  const Values values{1, 2, 3};
  a.set_values(wrap(values.data(), 3));
  EXPECT_EQ(download(a.values()), values);
  a.set_values(upload<double>(Values{4, 5, 6}));
  EXPECT_EQ(download(a.values()), (Values{4, 5, 6}));
  EXPECT_EQ(download(a.diagonal_entries()), (Values{1, 2}));
}

TEST(BlockMatrix, RefusesBadPatternsByRow) {
  using List = std::vector<int>;
  const auto making = [](int block_size, const List& offsets, const List& columns) {
    return [=] { BlockMatrix<double>(block_size, offsets, columns); };
  };
  EXPECT_THAT(making(7, {0, 1}, {0}), refuses("block size 7"));
  EXPECT_THAT(making(0, {0, 1}, {0}), refuses("block size 0"));
  EXPECT_THAT(making(1, {}, {}), refuses("0 row offsets"));
  EXPECT_THAT(making(1, {1, 2}, {0, 0}), refuses("start at 0"));
  EXPECT_THAT(making(1, {0, 2, 1, 3}, {0, 1, 2}), refuses("block row 1"));
  EXPECT_THAT(making(1, {0, 1, 3}, {0, 1}), refuses("2 columns"));
  EXPECT_THAT(making(1, {0, 1, 2}, {0, 2}), refuses("block row 1 has column 2"));
  EXPECT_THAT(making(1, {0, 1, 2}, {-1, 1}), refuses("block row 0 has column -1"));
  EXPECT_THAT(making(1, {0, 1, 4}, {0, 1, 0, 1}), refuses("block row 1 has column 1 twice"));
  const std::vector<std::int64_t> far{0, std::int64_t(1) << 32};
  EXPECT_THAT([&] { BlockMatrix<double>(1, far, List{0}); }, refuses("4294967296"));
}

TEST(BlockMatrix, RefusesArraysPastTheLimitsWithoutReadingThem) {
  const std::vector<int> offsets{0, 1};
  const auto claiming = [&](std::size_t size) { return wrap(offsets.data(), size); };
  EXPECT_THAT([&] { BlockMatrix<double>(1, claiming((1U << 30) + 1), offsets); },
              refuses("fewer than 2^30 block rows"));
  EXPECT_THAT([&] { BlockMatrix<double>(1, offsets, claiming(1U << 31)); }, refuses("2^31 blocks"));
}

TEST(BlockMatrix, RefusesArraysOfTheWrongShape) {
  BlockMatrix<double> a = upload(from_dense({{1, 2}, {3, 4}}));
  const auto x = allocate<double>("x", 2);
  const Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> table("table", 4, 2);
  EXPECT_THAT([&] { a.set_values(Values(3)); }, refuses("got 3 values"));
  EXPECT_THAT([&] { a.set_values(Kokkos::subview(table, Kokkos::ALL, 0)); }, refuses("not contiguous"));
  EXPECT_THAT([&] { a.apply(x, allocate<double>("y", 1)); }, refuses("not 2 and 1"));
  EXPECT_THAT([&] { a.apply(x, x); }, refuses("overwrite"));
}

TEST(Diagnosis, FindsTheFirstNonFiniteRow) {
  HostMatrix host = random_matrix(9000, 2, 1);
  Values x(host.size());
  EXPECT_EQ(first_non_finite_row(upload(host)), std::nullopt);
  host.at(host.offsets[8000], 0, 0) = NAN;
  host.at(host.offsets[701] - 1, 1, 1) = -INFINITY;
  x[2 * 55 + 1] = NAN;
  EXPECT_EQ(first_non_finite_row(upload(host)), 700);
  EXPECT_EQ(first_non_finite_row(upload(host), upload<double>(x).data()), 55);
}

}  // namespace
}  // namespace breccia::test
