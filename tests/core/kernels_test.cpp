#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/small_block.hpp>
#include <breccia/core/vector_kernels.hpp>
#include <breccia/tests/support/device.hpp>
#include <cmath>
#include <numeric>

namespace breccia::test {
namespace {

template <class Scalar>
class Vectors : public testing::Test {};
TYPED_TEST_SUITE(Vectors, Scalars, );

TYPED_TEST(Vectors, CombinationsAndProductsMatchTheHost) {
  for (const int size : {0, 5, 20011})
    for (const int count : {1, 2, 3, 4, 5, 6, 7, 8, 9, 17}) {
      const VectorKernels<TypeParam> kernels(ExecutionSpace(), Halo(size), size);
      const Values coefficients = random_values(count, 99);
      std::vector<Values> host;
      std::vector<Vector<TypeParam>> vectors;
      std::vector<const TypeParam*> pointers;
      std::vector<typename VectorKernels<TypeParam>::Term> terms;
      Values sum(size);
      for (int j = 0; j < count; ++j) {
        host.push_back(rounded<TypeParam>(random_values(size, j)));
        pointers.push_back(vectors.emplace_back(upload<TypeParam>(host[j])).data());
        terms.push_back({coefficients[j], pointers[j]});
        for (int i = 0; i < size; ++i) sum[i] += coefficients[j] * host[j][i];
      }

      Values products(count);
      kernels.dots(pointers[0], pointers.data(), count, products.data());
      for (int j = 0; j < count; ++j)
        EXPECT_NEAR(products[j], std::inner_product(host[0].begin(), host[0].end(), host[j].begin(), 0.0),
                    1e-13 * size);

      const auto y = upload<TypeParam>(Values(size, NAN));
      kernels.combine(y.data(), terms.data(), count);
      EXPECT_LE(relative_error(download(y), sum), rounding<TypeParam>);

      const double norm = std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0));
      EXPECT_NEAR(kernels.combine_norm(vectors[0].data(), terms.data(), count), norm, rounding<TypeParam> * norm);
      EXPECT_LE(relative_error(download(vectors[0]), sum), rounding<TypeParam>);
    }
}

TYPED_TEST(Vectors, LargestCountsNanAsInfinite) {
  Values x = random_values(10001, 1);
  Values y = x;
  x[7777] = -3;
  y[10000] = NAN;
  const VectorKernels<TypeParam> kernels(ExecutionSpace(), Halo(10001), 10001);
  EXPECT_THAT(kernels.largest(upload<TypeParam>(x).data(), upload<TypeParam>(y).data()),
              testing::ElementsAre(3, HUGE_VAL));
}

TEST(Pattern, TransposeIsSortedAndKnowsItsSources) {
  const HostMatrix host = random_matrix(9000, 1, 5);
  std::vector<std::array<int, 3>> entries;
  for (int i = 0; i < host.rows(); ++i)
    for (int k = host.offsets[i]; k < host.offsets[i + 1]; ++k) entries.push_back({host.columns[k], i, k});
  std::sort(entries.begin(), entries.end());

  const ExecutionSpace space;
  const MappedPattern transposed = transpose(space, upload(host).pattern());
  const auto rows = to_host(space, entry_rows(space, transposed));
  const auto columns = to_host(space, transposed.columns);
  const auto sources = to_host(space, transposed.sources);
  ASSERT_EQ(rows.size(), entries.size());
  for (std::size_t k = 0; k < rows.size(); ++k)
    ASSERT_THAT(entries[k], testing::ElementsAre(rows[k], columns[k], sources[k]));
}

TEST(Pattern, OffsetsRefuseToOverflow) {
  const Indices counts = upload<int>(Values{1 << 30, 1 << 30, 0});
  EXPECT_THAT([&] { counts_to_offsets(ExecutionSpace(), counts); }, refuses("more than 2^31 - 1 entries"));
}

/// Inverts a row-major block in the execution space. Empty if it is found singular.
template <class T, int B>
Values invert_on_device(const Values& block) {
  const Vector<T> values = upload<T>(block);
  const Indices regular = allocate<int>("regular", 1);
  for_each(
      "test", ExecutionSpace(), 1, KOKKOS_LAMBDA(int) {
        Block<T, B> inverse;
        regular(0) = invert(read_block<T, B>(values.data(), 0), inverse) ? 1 : 0;
        for (int e = 0; e < B * B; ++e) values(e) = inverse(e / B, e % B);
      });
  return download(regular)[0] == 1 ? download(values) : Values{};
}

template <class T>
Values inverse_of(int size, const Values& block) {
  Values inverse;
  with_constant<1, 2, 3, 4, 5, 6>(size, [&](auto b) { inverse = invert_on_device<T, decltype(b)::value>(block); });
  return inverse;
}

template <class T>
class SmallBlock : public testing::Test {};
TYPED_TEST_SUITE(SmallBlock, Reals, );

TYPED_TEST(SmallBlock, InversePivotsAndIgnoresUnits) {
  for (int b = 1; b <= 6; ++b)
    for (const double spread : {0, 8}) {
      const HostMatrix block = random_matrix(1, b, b);
      const Values exponents = random_values(2 * b, 7);
      const auto unit = [&](int r, int c) { return std::pow(10, spread * (exponents[r] + exponents[b + c])); };
      HostMatrix scaled = block;
      scaled.for_each([&](int r, int c, double& value) { value *= unit(r, c); });

      const Values inverse = inverse_of<TypeParam>(b, scaled.values);
      ASSERT_FALSE(inverse.empty()) << "size " << b;
      for (int c = 0; c < b; ++c) {
        Values column(b), identity(b);
        identity[c] = 1;
        for (int r = 0; r < b; ++r) column[r] = inverse[r * b + c] * unit(c, r);
        EXPECT_LT(relative_residual(block, identity, column), (spread > 0 ? 100 : 1) * rounding<TypeParam>)
            << "size " << b;
      }
    }
}

TYPED_TEST(SmallBlock, SingularAndNonFiniteBlocksAreRefusedAtAnyScale) {
  for (int b = 1; b <= 6; ++b)
    for (const double scale : {1e-15, 1.0, 1e15}) {
      HostMatrix block = random_matrix(1, b, b);
      block.for_each([&](int r, int c, double& value) {
        value = r < b - 1 ? value * scale : b > 1 ? block.at(0, 0, c) / 3 : 0;
      });
      EXPECT_TRUE(inverse_of<TypeParam>(b, block.values).empty()) << "size " << b << ", scale " << scale;

      block = random_matrix(1, b, b);
      block.values.back() = scale > 1 ? INFINITY : NAN;
      EXPECT_TRUE(inverse_of<TypeParam>(b, block.values).empty()) << "size " << b;
    }
}

}  // namespace
}  // namespace breccia::test
