#include <breccia/tests/interop/c/arguments.hpp>
#include <breccia/tests/solvers/fixtures.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <cmath>
#include <filesystem>

namespace breccia::test {
namespace {

using testing::HasSubstr;
using Handle = std::unique_ptr<breccia_solver, void (*)(breccia_solver*)>;

void expect_code(breccia_code code, breccia_code expected, const std::string& words) {
  EXPECT_EQ(code, expected) << words;
  EXPECT_THAT(breccia_message(), HasSubstr(words));
}
void ok(breccia_code code) { EXPECT_EQ(code, BRECCIA_OK) << breccia_message(); }

Handle make_solver(const std::map<std::string, std::string>& keys = {}, const breccia_matrix* matrix = nullptr,
                   const breccia_matrix* second = nullptr) {
  breccia_options* options = nullptr;
  breccia_solver* solver = nullptr;
  ok(breccia_options_create(&options));
  for (const auto& [key, value] : keys) ok(breccia_options_set(options, key.c_str(), value.c_str()));
  ok(breccia_solver_create(&solver, matrix, second, options));
  breccia_options_destroy(options);
  return {solver, breccia_solver_destroy};
}

class CApi : public testing::Test {
 protected:
  explicit CApi(HostMatrix host = mild_reservoir(2)) : host_(std::move(host)) {}

  breccia_system system() const {
    return {pattern_of(host_),
            host_.values.data(),
            b_.data(),
            c_wells_.data(),
            int(c_wells_.size()),
            BRECCIA_DOUBLE,
            BRECCIA_HOST,
            0,
            0};
  }
  double residual() const { return relative_residual(assembled(host_, wells_), b_, x_); }
  Handle solver_on_matrix(const std::map<std::string, std::string>& keys = {}, bool with_second = false) const {
    const breccia_pattern pattern = pattern_of(host_);
    breccia_matrix* matrix = nullptr;
    ok(breccia_matrix_create(&matrix, BRECCIA_DOUBLE, &pattern, BRECCIA_HOST));
    ok(breccia_matrix_set_values(matrix, std::int64_t(host_.values.size()), host_.values.data(), BRECCIA_HOST));
    Handle solver = make_solver(keys, matrix, with_second ? matrix : nullptr);
    breccia_matrix_destroy(matrix);
    return solver;
  }

  HostMatrix host_;
  const std::vector<Well> wells_ = mixed_wells(host_, 1);
  std::vector<breccia_well> c_wells_ = c_wells(wells_);
  Values b_ = random_values(host_.size(), 1), x_ = Values(b_.size());
  const std::int64_t size_ = host_.size();
  breccia_result result_{};
};

TEST_F(CApi, OneCallSolvesEveryPairingWithWellsOnOneAnalysis) {
  for (const auto& [method, precond] : pairings(2)) {
    const Handle solver = make_solver({{"method", std::string(name(method))}, {"precond", std::string(name(precond))}});
    breccia_system given = system();
    for (int step = 0; step < 2; ++step) {
      for (double& value : host_.values) value *= 1.1;
      ok(breccia_solve_system(solver.get(), &given, x_.data(), &result_));
      EXPECT_LE(residual(), 1.01e-8);
      EXPECT_EQ(result_.history[result_.iterations], result_.relative_residual);
    }
    given.x_holds_guess = 1;
    ok(breccia_solve_system(solver.get(), &given, x_.data(), &result_));
    EXPECT_EQ(result_.iterations, 0);
    given.well_count = 0;
    ok(breccia_solve_system(solver.get(), &given, x_.data(), nullptr));
    EXPECT_LE(relative_residual(host_, b_, x_), 1.01e-8);

    const char* metrics = nullptr;
    ok(breccia_describe(solver.get(), "metrics_json", &metrics));
    EXPECT_THAT(metrics,
                testing::AllOf(HasSubstr(R"("analysis": {"count": 1,)"), HasSubstr(R"("solve": {"count": 4,)")));
  }
}

// Large enough that host arrays reach a GPU in many pieces.
class LargeCApi : public CApi {
 protected:
  LargeCApi() : CApi(reservoir_matrix({40, 40, 30, 3, 1, 1, 1.0})) {}
};

TEST_F(LargeCApi, HostAndDeviceArraysGiveTheSameBits) {
  breccia_system given = system();
  ok(breccia_solve_system(make_solver().get(), &given, x_.data(), nullptr));
  EXPECT_LE(residual(), 1.01e-8);

  Values pinned_x(size_);
  ok(breccia_pin(given.values, std::int64_t(sizeof(double) * host_.values.size())));
  ok(breccia_solve_system(make_solver().get(), &given, pinned_x.data(), nullptr));
  ok(breccia_unpin(given.values));
  EXPECT_EQ(pinned_x, x_);

  const Indices offsets = upload<int>(convert<double>(host_.offsets)),
                columns = upload<int>(convert<double>(host_.columns));
  const auto values = upload<double>(host_.values), b = upload<double>(b_), x = upload<double>(Values(size_, NAN));
  given.pattern.row_offsets = offsets.data();
  given.pattern.columns = columns.data();
  given.values = values.data();
  given.rhs = b.data();
  given.memory = BRECCIA_DEVICE;
  const Handle solver = make_solver();
  for (int step = 0; step < 2; ++step) ok(breccia_solve_system(solver.get(), &given, x.data(), nullptr));
  EXPECT_EQ(download(x), x_);
  Kokkos::deep_copy(Kokkos::subview(columns, 77), 5);
  expect_code(breccia_solve_system(solver.get(), &given, x.data(), nullptr), BRECCIA_PATTERN_CHANGED, "columns differ");
}

#if BRECCIA_FLOAT
TEST_F(CApi, SolvesInFloat) {
  const std::vector<float> values = convert<float>(host_.values), b = convert<float>(b_);
  std::vector<float> x(size_);
  breccia_system given = system();
  given.values = values.data();
  given.rhs = b.data();
  given.scalar = BRECCIA_FLOAT32;
  ok(breccia_solve_system(make_solver().get(), &given, x.data(), nullptr));
  x_ = convert<double>(x);
  EXPECT_LE(residual(), 1.01e-3);
}
#endif

TEST_F(CApi, BadInputGetsACodeAndAMessageAndTheSolverStaysUsable) {
  const Handle solver = make_solver();
  expect_code(breccia_update(solver.get()), BRECCIA_BAD_INPUT, "no matrix");
  const auto spoilt = [&](breccia_code code, const std::string& words,
                          const std::function<void(breccia_system&)>& spoil) {
    breccia_system given = system();
    spoil(given);
    expect_code(breccia_solve_system(solver.get(), &given, x_.data(), &result_), code, words);
    EXPECT_EQ(result_.status, BRECCIA_NOT_RUN);
    c_wells_ = c_wells(wells_);
    given = system();
    ok(breccia_solve_system(solver.get(), &given, x_.data(), &result_));
    EXPECT_STREQ(breccia_message(), "");
    EXPECT_LE(residual(), 1.01e-8);
  };
  const int far_cell = 120;
  const double zero = 0;
  std::vector<int> swapped = host_.columns;
  std::swap(swapped[0], swapped[1]);
  spoilt(BRECCIA_BAD_INPUT, "last row offset", [](breccia_system& s) { s.pattern.blocks *= 4; });
  spoilt(BRECCIA_BAD_INPUT, "fewer than 2^30 block rows",
         [](breccia_system& s) { s.pattern.block_rows = 1 << 30, s.pattern_may_change = 1; });
  spoilt(BRECCIA_PATTERN_CHANGED, "it has 119 rows", [](breccia_system& s) { --s.pattern.block_rows; });
  spoilt(BRECCIA_PATTERN_CHANGED, "columns differ", [&](breccia_system& s) { s.pattern.columns = swapped.data(); });
  spoilt(BRECCIA_BAD_INPUT, "values is NULL", [](breccia_system& s) { s.values = nullptr; });
  spoilt(BRECCIA_BAD_INPUT, "-1 entries", [](breccia_system& s) { s.well_count = -1; });
  spoilt(BRECCIA_BAD_INPUT, "well 0: perforation 0 is in cell 120",
         [&](breccia_system&) { c_wells_[0].cells = &far_cell; });
  spoilt(BRECCIA_BAD_INPUT, "well 0: D is singular", [&](breccia_system&) { c_wells_[0].d = &zero; });
  spoilt(BRECCIA_BAD_INPUT, "well 1: its id is 3", [&](breccia_system&) { c_wells_[1].id = 3; });
  spoilt(BRECCIA_BAD_INPUT, "well 4: d_rows is NULL", [&](breccia_system&) { c_wells_[4].d_rows = nullptr; });
  spoilt(BRECCIA_BAD_INPUT, "block size 7",
         [](breccia_system& s) { s.pattern.block_size = 7, s.pattern_may_change = 1; });
  expect_code(breccia_solve(solver.get(), 5, b_.data(), x_.data(), BRECCIA_HOST, nullptr), BRECCIA_BAD_INPUT,
              "has 5 entries");
  expect_code(breccia_update(nullptr), BRECCIA_BAD_INPUT, "the solver is NULL");

  const HostMatrix other = random_matrix(120, 2, 1);
  const breccia_system changed{pattern_of(other), other.values.data(), b_.data(), nullptr, 0,
                               BRECCIA_DOUBLE,    BRECCIA_HOST,        0,         1};
  ok(breccia_solve_system(solver.get(), &changed, x_.data(), nullptr));
  EXPECT_LE(relative_residual(other, b_, x_), 1.01e-8);
}

TEST_F(CApi, BadOptionsAreRefusedAtOnce) {
  breccia_options* options = nullptr;
  ok(breccia_options_create(&options));
  expect_code(breccia_options_set(options, "tol", "1"), BRECCIA_BAD_INPUT, "method, precond, tolerance");
  expect_code(breccia_options_set(options, "method", nullptr), BRECCIA_BAD_INPUT, "NULL");
  ok(breccia_options_set(options, "method", "cg"));
  ok(breccia_options_set(options, "precond", "cpr"));
  breccia_solver* solver = nullptr;
  expect_code(breccia_solver_create(&solver, nullptr, nullptr, options), BRECCIA_BAD_INPUT, "symmetric");
  EXPECT_EQ(solver, nullptr);
  breccia_options_destroy(options);
}

TEST_F(CApi, ANumericalFailureIsNeverOk) {
  const Handle solver = make_solver();
  const breccia_system given = system();
  ok(breccia_set_criteria(solver.get(), 1e-12, 0, 1));
  expect_code(breccia_solve_system(solver.get(), &given, x_.data(), &result_), BRECCIA_NOT_CONVERGED, "ran out");
  EXPECT_EQ(result_.status, BRECCIA_ITERATION_LIMIT);
  b_[15] = NAN;
  expect_code(breccia_solve_system(solver.get(), &given, x_.data(), &result_), BRECCIA_NOT_CONVERGED, "NaN");
  EXPECT_EQ(result_.status, BRECCIA_NON_FINITE);
  EXPECT_EQ(result_.failed_row, 7);
}

TEST_F(CApi, StepByStepSolvesTheBorderedSystemAndTheTranspose) {
  const Handle solver = solver_on_matrix({}, true);
  ok(breccia_set_wells(solver.get(), int(c_wells_.size()), c_wells_.data()));
  ok(breccia_set_weights(solver.get(), size_, Values(size_, 1).data(), BRECCIA_HOST));
  ok(breccia_update(solver.get()));
  const std::int64_t unknowns = 1 + 4 + 3 + 2 + 6 + 80;
  const Values w = random_values(unknowns, 2);
  Values rhs = b_, y(unknowns);
  ok(breccia_eliminate_wells(solver.get(), unknowns, w.data(), size_, rhs.data(), BRECCIA_HOST));
  ok(breccia_solve(solver.get(), size_, rhs.data(), x_.data(), BRECCIA_HOST, nullptr));
  ok(breccia_recover_wells(solver.get(), unknowns, w.data(), y.data(), size_, x_.data(), BRECCIA_HOST));
  EXPECT_THAT(bordered_residual(host_, wells_, b_, w, x_, y), testing::Each(testing::DoubleNear(0, 1e-6)));
  expect_code(breccia_recover_wells(solver.get(), 3, nullptr, y.data(), size_, x_.data(), BRECCIA_HOST),
              BRECCIA_BAD_INPUT, "y has 3 entries");

  ok(breccia_solve_transposed(solver.get(), size_, b_.data(), x_.data(), BRECCIA_HOST, nullptr));
  EXPECT_LE(relative_residual(transposed(assembled(host_, wells_)), b_, x_), 1.01e-8);
}

TEST_F(CApi, ShowsItsChoicesAndItsPreconditioner) {
  const Handle solver = solver_on_matrix({{"ordering", "colouring"}});
  Solver<double> native(upload(host_), options_of({{"ordering", "colouring"}}));
  Values expected(size_);
  native.precondition(b_, expected);
  ok(breccia_precondition(solver.get(), size_, b_.data(), x_.data(), BRECCIA_HOST));
  EXPECT_EQ(x_, expected);
  std::vector<int> positions(120), rows(120);
  ok(breccia_permutation(solver.get(), 120, positions.data(), rows.data()));
  EXPECT_EQ(std::pair(positions, rows), std::pair(native.permutation().positions, native.permutation().rows));
  for (const auto& [what, words] :
       {std::pair("precond", "cpr"), {"hierarchy", "grid complexity"}, {"metrics", "setup ms"}}) {
    const char* answer = nullptr;
    ok(breccia_describe(solver.get(), what, &answer));
    EXPECT_THAT(answer, HasSubstr(words));
  }
  const std::string path = text(testing::TempDir(), "breccia-c-", getpid());
  ok(breccia_save(solver.get(), path.c_str(), size_, b_.data(), x_.data(), BRECCIA_HOST));
  EXPECT_TRUE(std::filesystem::remove(path));
}

TEST_F(CApi, TakesTheCallersFunctions) {
  const Handle solver = solver_on_matrix();
  const breccia_map identity = [](void* code, std::int64_t size, const void* input, void* output) {
    Kokkos::deep_copy(wrap<MemorySpace>(static_cast<double*>(output), size),
                      wrap<MemorySpace>(static_cast<const double*>(input), size));
    return *static_cast<int*>(code);
  };
  const auto solve = [&] {
    x_.assign(size_, 0);
    return breccia_solve(solver.get(), size_, b_.data(), x_.data(), BRECCIA_HOST, &result_);
  };
  int code = 0, last = 2;
  ok(breccia_set_callback(
      solver.get(), [](void* n, int iteration, double) { return int(iteration == *static_cast<int*>(n)); }, &last));
  expect_code(solve(), BRECCIA_NOT_CONVERGED, "callback");
  EXPECT_EQ(std::pair(result_.status, result_.iterations), std::pair(BRECCIA_STOPPED, 2));

  ok(breccia_set_operator(solver.get(), identity, nullptr, &code));
  ok(breccia_set_preconditioner(solver.get(), identity, nullptr, &code));
  ok(solve());
  EXPECT_LT(relative_error(x_, b_), 1e-14);
  code = 9;
  expect_code(solve(), BRECCIA_OTHER_ERROR, "returned 9");
}

}  // namespace
}  // namespace breccia::test
