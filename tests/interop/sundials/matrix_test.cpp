// The matrix and its linear solvers, through SUNDIALS' own calls.
#include <cvode/cvode.h>

#include <breccia/interop/sundials/linear_solver.hpp>
#include <breccia/tests/solvers/batched/systems.hpp>

namespace breccia::test {

namespace {

class SundialsMatrix : public testing::Test {
 protected:
  static constexpr int n = 5, count = 700;

  void send() { Span<const double>(host.matrices).copy_to(sun::space(a), sun::values(a)); }
  /// ||W (b - A x)|| over all blocks.
  double residual_norm(const Values& weights = Values(n * count, 1)) {
    host.x = download(sun::values(x));
    double norm = 0;
    for (int row = 0; row < n * count; ++row)
      norm = std::hypot(norm, weights[row] * double(host.residual(row / n, row % n).first));
    return norm;
  }
  void SetUp() override { send(); }

  Systems<double> host{{n, count}, 6};
  sun::Owned<SUNContext> context = sun::make_context();
  sun::Owned<SUNMatrix> a = sun::make_matrix(n, count, context);
  sun::Owned<N_Vector> b = sun::make_vector(upload<double>(host.b), context), x = sun::make_vector(n * count, context);
};

TEST_F(SundialsMatrix, HasColumnMajorBlocks) {
  const sun::Blocks blocks = sun::blocks(a);
  EXPECT_EQ((std::vector<std::size_t>{blocks.stride(0), blocks.stride(1), blocks.stride(2), blocks.extent(2)}),
            (std::vector<std::size_t>{1, n, n * n, count}));
  ASSERT_EQ(SUNMatMatvec(a, b, x), 0);
  host.x = host.b;
  host.b = download(sun::values(x));
  for (int k = 0; k < count; ++k) ASSERT_LT(host.backward_error(k), rounding<double>);
}

TEST_F(SundialsMatrix, CopiesScalesAndAdds) {
  const sun::Owned<SUNMatrix> copy(SUNMatClone(a), SUNMatDestroy);
  ASSERT_EQ(SUNMatCopy(a, copy), 0);
  ASSERT_EQ(SUNMatScaleAddI(-2, copy), 0);
  ASSERT_EQ(SUNMatScaleAdd(4, copy, a), 0);
  ASSERT_EQ(SUNMatZero(a), 0);
  for (int k = 0; k < count; ++k)
    host.edit(k, [](double& e, int i, int j) { e = 4 * (-2 * e + (i == j ? 1 : 0)) + e; });
  EXPECT_TRUE(download(sun::values(copy)) == host.matrices);
  EXPECT_TRUE(download(sun::values(a)) == Values(host.matrices.size(), 0));
}

TEST_F(SundialsMatrix, LuRecoversFromASingularBlock) {
  const auto lu = sun::make_lu(a);
  EXPECT_EQ(SUNLinSolGetType(lu), SUNLINEARSOLVER_DIRECT);
  ASSERT_EQ(SUNLinSolInitialize(lu), 0);
  const Values sound = host.matrices;
  host.edit(321, [](double& e, int, int) { e = 1; });
  send();
  EXPECT_EQ(SUNLinSolSetup(lu, a), SUNLS_LUFACT_FAIL);
  EXPECT_EQ(SUNLinSolLastFlag(lu), SUNLS_LUFACT_FAIL);
  EXPECT_EQ(sun::batch(lu).failures().first, 321);
  EXPECT_EQ(SUNLinSolSolve(lu, a, x, b, 0), SUNLS_PACKAGE_FAIL_REC);

  host.matrices = sound;
  send();
  EXPECT_EQ(SUNLinSolSetup(lu, a), 0);
  EXPECT_EQ(SUNLinSolSolve(lu, a, x, b, 0), 0);
  EXPECT_LT(residual_norm(), 1e-12);
}

TEST_F(SundialsMatrix, KrylovMeetsTheScaledToleranceOrFailsRecoverably) {
  Values weights(n * count);
  for (int row = 0; row < n * count; ++row) weights[row] = std::pow(10, row % 4);
  const auto scaling = sun::make_vector(upload<double>(weights), context);
  for (const batched::Method method : {batched::Method::gmres, batched::Method::bicgstab}) {
    batched::KrylovOptions options;
    options.method = method;
    const auto krylov = sun::make_krylov(a, options);
    ASSERT_EQ(SUNLinSolSetup(krylov, a), 0);
    ASSERT_EQ(SUNLinSolSetScalingVectors(krylov, scaling, scaling), 0);
    ASSERT_EQ(SUNLinSolSetZeroGuess(krylov, SUNTRUE), 0);
    EXPECT_EQ(SUNLinSolSolve(krylov, a, x, b, 0.1), 0);
    EXPECT_LE(residual_norm(weights), 0.1);
    EXPECT_NEAR(SUNLinSolResNorm(krylov), residual_norm(weights), 1e-9);
    EXPECT_GT(SUNLinSolNumIters(krylov), 1);

    EXPECT_EQ(SUNLinSolSolve(krylov, a, x, b, 0.1), 0);  // from the last answer
    EXPECT_EQ(SUNLinSolNumIters(krylov), 0);
    EXPECT_EQ(SUNLinSolSolve(krylov, a, x, b, 1e-30), SUNLS_CONV_FAIL);
  }
}

TEST_F(SundialsMatrix, KrylovIsNotFooledByTheUnitsOfB) {
  batched::KrylovOptions hasty;
  hasty.max_iterations = 1;
  const auto krylov = sun::make_krylov(a), cut_short = sun::make_krylov(a, hasty);
  const sun::Owned<N_Vector> scaled(N_VClone(b), N_VDestroy);
  for (const double scale : {0x1p-600, 0x1p600}) {
    N_VScale(scale, b, scaled);
    N_VConst(0, x);
    EXPECT_EQ(SUNLinSolSolve(cut_short, a, x, scaled, 1e-6 * scale), SUNLS_CONV_FAIL);
    EXPECT_EQ(SUNLinSolSolve(krylov, a, x, scaled, 1e-6 * scale), 0);
    N_VScale(1 / scale, x, x);
    EXPECT_LE(residual_norm(), 1e-6);
  }
}

TEST_F(SundialsMatrix, ResultsOverwriteNanAndSolvesWorkInPlace) {
  N_VConst(NAN, x);
  ASSERT_EQ(SUNMatMatvec(a, b, x), 0);
  EXPECT_TRUE(std::isfinite(N_VL1Norm(x)));
  for (const auto& solver : {sun::make_lu(a), sun::make_krylov(a)}) {
    ASSERT_EQ(SUNLinSolSetup(solver, a), 0);
    N_VConst(NAN, x);
    EXPECT_EQ(SUNLinSolSolve(solver, a, x, b, 1e-9), 0);
    EXPECT_LE(residual_norm(), 1e-9);
    N_VScale(1, b, x);
    EXPECT_EQ(SUNLinSolSolve(solver, a, x, x, 1e-9), 0);
    EXPECT_LE(residual_norm(), 1e-9);
  }
}

TEST_F(SundialsMatrix, RefusesBadOperands) {
  EXPECT_THAT([&] { sun::make_matrix(200, 1, context); }, refuses("size 200"));
  EXPECT_THAT([&] { sun::make_matrix(1, std::int64_t(1) << 31, context); }, refuses("2147483648 systems"));
  EXPECT_THAT([&] { sun::make_lu(nullptr); }, refuses("not one of breccia's"));
  const auto as_long = sun::make_matrix(1, n * n * count, context);
  const auto lu = sun::make_lu(a);
  EXPECT_EQ(SUNMatCopy(a, as_long), sun::bad_input);
  EXPECT_EQ(SUNMatMatvec(as_long, b, x), sun::bad_input);
  EXPECT_EQ(SUNMatMatvec(a, x, x), sun::bad_input);
  EXPECT_EQ(SUNLinSolSolve(lu, a, x, b, 0), sun::bad_input);
  EXPECT_EQ(SUNLinSolSetup(lu, as_long), sun::bad_input);
}

// y' = -y, whose first Newton matrix is made singular.
TEST_F(SundialsMatrix, CvodeCutsItsStepAfterASingularBlock) {
  const auto lu = sun::make_lu(a);
  const sun::Owned<void*> cvode(CVodeCreate(CV_BDF, context), [](void* own) { CVodeFree(&own); });
  const auto decay = [](double, N_Vector y, N_Vector f, void*) {
    N_VScale(-1, y, f);
    return 0;
  };
  const auto newton_matrix = [](double, N_Vector, N_Vector, SUNMatrix m, int, int* current, double gamma, void* calls,
                                N_Vector, N_Vector, N_Vector) {
    *current = SUNTRUE;
    SUNMatZero(m);
    if (++*static_cast<int*>(calls) == 1) return 0;
    SUNMatScaleAddI(0, m);
    return SUNMatScaleAddI(gamma, m);
  };
  int calls = 0;
  N_VConst(1, x);
  CVodeInit(cvode, decay, 0, x);
  CVodeSetUserData(cvode, &calls);
  CVodeSStolerances(cvode, 1e-8, 1e-10);
  CVodeSetLinearSolver(cvode, lu, a);
  CVodeSetLinSysFn(cvode, newton_matrix);
  double reached = 0;
  ASSERT_EQ(CVode(cvode, 1, x, &reached, CV_NORMAL), CV_SUCCESS);
  long failures = 0;
  CVodeGetNumStepSolveFails(cvode, &failures);
  EXPECT_EQ(failures, 1);
  EXPECT_NEAR(N_VMin(x), std::exp(-1), 1e-6);
  EXPECT_NEAR(N_VMaxNorm(x), std::exp(-1), 1e-6);
}

}  // namespace

}  // namespace breccia::test
