#include <breccia/tests/interop/c/arguments.hpp>
#include <breccia/tests/robustness/door.hpp>

namespace breccia::test {

namespace {

template <class T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

void check(breccia_code code) {
  if (code == BRECCIA_OUT_OF_MEMORY) throw std::bad_alloc();
  if (code == BRECCIA_BAD_INPUT) fail(breccia_message());
  EXPECT_EQ(code, BRECCIA_OK) << breccia_message();
}

template <class T, class... Parameters, class... Arguments>
Handle<T> create(breccia_code (*make)(T**, Parameters...), void (*destroy)(T*), Arguments... arguments) {
  T* made = nullptr;
  check(make(&made, arguments...));
  return {made, destroy};
}

}  // namespace

struct Door::Handles {
  Handle<breccia_matrix> matrix;
  Handle<breccia_solver> solver;
  std::size_t values;
};

Door::Door(const HostMatrix& host, const Options& options) {
  const auto keys = create(breccia_options_create, breccia_options_destroy);
  for (const OptionInfo& option : option_table())
    if (option.get(options) != option.get({}))
      check(breccia_options_set(keys.get(), option.key.c_str(), option.get(options).c_str()));
  const breccia_pattern pattern = pattern_of(host);
  auto matrix = create(breccia_matrix_create, breccia_matrix_destroy, BRECCIA_DOUBLE, &pattern, BRECCIA_HOST);
  auto solver = create(breccia_solver_create, breccia_solver_destroy, matrix.get(), nullptr, keys.get());
  handles_ = std::make_unique<Handles>(Handles{std::move(matrix), std::move(solver), host.values.size()});
  set_values(host.values);
}

Door::~Door() = default;

void Door::set_values(const Values& values) {
  check(breccia_matrix_set_values(handles_->matrix.get(), std::int64_t(values.size()), values.data(), BRECCIA_HOST));
}

void Door::set_wells(const std::vector<Well>& wells) {
  check(breccia_set_wells(handles_->solver.get(), int(wells.size()), c_wells(wells).data()));
}

void Door::update() { check(breccia_update(handles_->solver.get())); }

Result Door::solve(const Values& b, Values& x, bool transposed) {
  breccia_result given{};
  const breccia_code code = (transposed ? breccia_solve_transposed : breccia_solve)(
      handles_->solver.get(), std::int64_t(b.size()), b.data(), x.data(), BRECCIA_HOST, &given);
  if (code != BRECCIA_NOT_CONVERGED) check(code);
  EXPECT_EQ(code == BRECCIA_OK, given.status == BRECCIA_CONVERGED);
  Result result;
  result.status = Status(given.status);
  result.iterations = given.iterations;
  result.relative_residual = given.relative_residual;
  if (given.failed_row >= 0) result.failed_row = given.failed_row;
  result.message = breccia_message();
  return result;
}

Values Door::precondition(const Values& r) {
  Values z(r.size());
  check(breccia_precondition(handles_->solver.get(), std::int64_t(r.size()), r.data(), z.data(), BRECCIA_HOST));
  return z;
}

Values Door::values() const {
  void* address = nullptr;
  check(breccia_matrix_values(handles_->matrix.get(), &address));
  return download<double>(wrap<MemorySpace>(static_cast<double*>(address), handles_->values));
}

Options Door::options() const {
  Options options;
  for (const char* key : {"precond", "precision", "tolerance", "max_iterations"}) {
    const char* value = nullptr;
    check(breccia_describe(handles_->solver.get(), key, &value));
    options.set(key, value);
  }
  return options;
}

}  // namespace breccia::test
