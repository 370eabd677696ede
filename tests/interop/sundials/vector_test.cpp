// Every operation, against SUNDIALS' own serial vector.
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>

#include <breccia/interop/sundials/vector.hpp>
#include <breccia/tests/support/device.hpp>
#include <random>

namespace breccia::test {

namespace {

constexpr int vector_count = 24;

/// Works on some vectors, and returns any numbers that it finds.
using Operation = std::function<Values(N_Vector*)>;

void expect_close(const Values& found, const Values& expected, double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_NEAR(found[i], expected[i], tolerance * (1 + std::abs(expected[i]))) << "entry " << i;
}

/// Vector 0 holds whole numbers from -2 to 2, vector 1 from -1 to 1, and the others reals.
void expect_like_serial(const Operation& operation) {
  const auto context = sun::make_context();
  for (const int size : {1, 20'011}) {
    std::mt19937 random(size);
    std::vector<Values> host(vector_count, Values(size));
    std::vector<sun::Owned<N_Vector>> owners;
    std::vector<N_Vector> ours, serial;
    for (int v = 0; v < vector_count; ++v) {
      for (double& x : host[v]) x = v < 2 ? int(random() % (5 - 2 * v)) - 2 + v : std::ldexp(random(), -30) - 2;
      ours.push_back(owners.emplace_back(sun::make_vector(upload<double>(host[v]), context)));
      serial.push_back(owners.emplace_back(N_VMake_Serial(size, host[v].data(), context), N_VDestroy));
    }
    expect_close(operation(ours.data()), operation(serial.data()), 1e-11);
    for (int v = 0; v < vector_count; ++v) expect_close(download(sun::values(ours[v])), host[v], 1e-13);
  }
}

TEST(SundialsVector, ElementwiseOperations) {
  expect_like_serial([](N_Vector* v) {
    N_VLinearSum(2, v[2], -3, v[3], v[4]);
    N_VLinearSum(1, v[5], 0.5, v[3], v[5]);
    N_VLinearSum(-1, v[2], 0.5, v[6], v[6]);
    N_VConst(7, v[7]);
    N_VProd(v[2], v[3], v[8]);
    N_VDiv(v[2], v[9], v[9]);
    N_VScale(-4, v[2], v[10]);
    N_VScale(3, v[11], v[11]);
    N_VAbs(v[2], v[12]);
    N_VInv(v[2], v[13]);
    N_VAddConst(v[2], 9, v[14]);
    N_VCompare(1, v[0], v[15]);
    return Values{double(N_VGetLength(v[0]))};
  });
}

TEST(SundialsVector, Reductions) {
  expect_like_serial([](N_Vector* v) {
    N_VAddConst(v[4], 5, v[4]);
    N_VConst(0, v[5]);
    return Values{N_VDotProd(v[2], v[3]),
                  N_VMaxNorm(v[2]),
                  N_VWrmsNorm(v[2], v[3]),
                  N_VWrmsNormMask(v[2], v[3], v[0]),
                  N_VWL2Norm(v[2], v[3]),
                  N_VL1Norm(v[2]),
                  N_VMin(v[2]),
                  N_VMin(v[4]),
                  N_VMinQuotient(v[2], v[0]),
                  N_VMinQuotient(v[2], v[5]),
                  N_VWSqrSumLocal(v[2], v[3]),
                  N_VWSqrSumMaskLocal(v[2], v[3], v[0])};
  });
}

TEST(SundialsVector, TheMinimumIsExactAtEveryScale) {
  const auto context = sun::make_context();
  for (const double least : {-HUGE_VAL, -1e308, -0.1, -5e-324, -0.0, 0.0, 5e-324, 1e-300, 0.1, 1e308}) {
    Values values(20'011, std::nextafter(least, HUGE_VAL));
    values[7] = HUGE_VAL;
    values[12'345] = least;
    values.back() = NAN;
    EXPECT_EQ(N_VMin(sun::make_vector(upload<double>(values), context)), least);
  }
}

TEST(SundialsVector, TestsOfZerosAndConstraints) {
  expect_like_serial([](N_Vector* v) {
    return Values{double(N_VInvTest(v[0], v[3])), double(N_VInvTest(v[2], v[4])),
                  double(N_VConstrMask(v[0], v[1], v[5])), double(N_VConstrMask(v[0], v[0], v[6]))};
  });
}

TEST(SundialsVector, FusedOperationsOfEveryLength) {
  for (int count = 1; count <= 10; ++count)
    expect_like_serial([&](N_Vector* v) {
      Values c{1.5, -2, 3, 0.25, -1, 1, 0, 4, -0.5, 2}, products(count);
      EXPECT_EQ(N_VDotProdMulti(count, v[2], v + 3, products.data()), 0);
      EXPECT_EQ(N_VLinearCombination(count, c.data(), v + 2, v[0]), 0);
      EXPECT_EQ(N_VLinearCombination(count, c.data(), v + 1, v[1]), 0);
      EXPECT_EQ(N_VScaleAddMulti(count, c.data(), v[2], v + 3, v + 13), 0);
      EXPECT_EQ(N_VScaleAddMulti(count, c.data(), v[23], v + 3, v + 3), 0);
      EXPECT_EQ(N_VScaleVectorArray(count, c.data(), v + 13, v + 13), 0);
      return products;
    });
}

TEST(SundialsVector, AClonesValuesAreItsOwnAndOutliveTheOriginal) {
  const auto context = sun::make_context();
  const Vector<double> shared = upload<double>({1, 2, 3});
  N_Vector original = sun::make_vector(shared, context).release();
  const sun::Owned<N_Vector> clone(N_VClone(original), N_VDestroy), empty(N_VCloneEmpty(original), N_VDestroy);
  N_VScale(2, original, clone);
  N_VConst(0, original);
  N_VDestroy(original);
  EXPECT_EQ(download(shared), (Values{0, 0, 0}));
  EXPECT_EQ(N_VL1Norm(clone), 12);
  EXPECT_EQ(N_VGetDeviceArrayPointer(clone), sun::values(clone).data());
  EXPECT_EQ(N_VGetArrayPointer(clone) == nullptr, on_gpu);
  EXPECT_EQ(N_VGetDeviceArrayPointer(empty), nullptr);
}

TEST(SundialsVector, RunningOutOfMemoryWithinCvodeCanBeCaught) {
  if (sizeof(sunindextype) < 8) GTEST_SKIP() << "this SUNDIALS counts too few values to exhaust the memory";
  const auto context = sun::make_context();
  const auto small = sun::make_vector(1, context);
  // Its clones would need a petabyte, and its own values are never read.
  const auto vast = sun::make_vector(wrap<MemorySpace>(sun::values(small).data(), std::size_t(1) << 47), context);
  const sun::Owned<void*> cvode(CVodeCreate(CV_BDF, context), [](void* own) { CVodeFree(&own); });
  const auto rates = [](double, N_Vector, N_Vector, void*) { return 0; };
  EXPECT_THROW(CVodeInit(cvode, rates, 0, vast), std::bad_alloc);
  EXPECT_EQ(CVodeInit(cvode, rates, 0, small), CV_SUCCESS);
}

TEST(SundialsVector, RefusesBadOperands) {
  const auto context = sun::make_context();
  const auto three = sun::make_vector(3, context), four = sun::make_vector(4, context);
  const sun::Owned<N_Vector> serial(N_VNew_Serial(3, context), N_VDestroy);
  EXPECT_THAT([&] { sun::make_vector(-1, context); }, refuses("-1 values"));
  if (sizeof(sunindextype) < 8) {
    EXPECT_THAT([&] { sun::make_vector(std::int64_t(1) << 31, context); }, refuses("2147483648 values"));
  }
  EXPECT_THAT([&] { sun::make_vector(3, nullptr); }, refuses("SUNContext"));
  EXPECT_THAT([&] { N_VScale(1, three, four); }, refuses("3 values, but needs 4"));
  EXPECT_THAT([&] { N_VProd(three, serial, three); }, refuses("not one of breccia's"));
  double c = 1;
  N_Vector term = three;
  EXPECT_EQ(N_VLinearCombination(1, &c, &term, four), sun::bad_input);
}

}  // namespace

}  // namespace breccia::test
