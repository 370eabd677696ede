#include <breccia/interop/c/breccia.h>

#include <breccia/perf/c_contender.hpp>

namespace breccia::perf {

namespace {

void check(breccia_code code) {
  if (code != BRECCIA_OK && code != BRECCIA_NOT_CONVERGED) fail(breccia_message());
}

class CApi final : public Contender {
 public:
  CApi(const BlockMatrix<double>& matrix, const Options& options, bool pinned)
      : matrix_(matrix),
        offsets_(to_host(matrix.space(), matrix.pattern().offsets)),
        columns_(to_host(matrix.space(), matrix.pattern().columns)),
        values_(matrix.values().size()),
        rhs_(matrix.size()),
        x_(matrix.size()) {
    breccia_options* keys = nullptr;
    check(breccia_options_create(&keys));
    for (const OptionInfo& option : option_table())
      check(breccia_options_set(keys, option.key.c_str(), option.get(options).c_str()));
    breccia_solver* solver = nullptr;
    check(breccia_solver_create(&solver, nullptr, nullptr, keys));
    solver_.reset(solver, breccia_solver_destroy);
    breccia_options_destroy(keys);
    for (const auto* array : {&values_, &rhs_, &x_})
      if (pinned) check(breccia_pin(array->data(), std::int64_t(sizeof(double) * array->size())));
  }
  CApi(const CApi&) = delete;
  CApi& operator=(const CApi&) = delete;
  ~CApi() override {
    for (const auto* array : {&values_, &rhs_, &x_}) breccia_unpin(array->data());
  }

  void load(const Vector<double>& rhs) override {
    Span<double>(values_).copy_from(matrix_.space(), matrix_.values());
    Span<double>(rhs_).copy_from(matrix_.space(), rhs);
  }
  void update() override {}
  int solve(const Vector<double>& /*rhs*/, const Vector<double>& /*x*/) override {
    breccia_system system{};
    system.pattern = {matrix_.block_rows(), matrix_.block_size(), int(columns_.size()), offsets_.data(),
                      columns_.data()};
    system.values = values_.data();
    system.rhs = rhs_.data();
    breccia_result result{};
    check(breccia_solve_system(solver_.get(), &system, x_.data(), &result));
    return result.iterations;
  }
  void unload(const Vector<double>& x) override { Span<const double>(x_).copy_to(matrix_.space(), x); }

 private:
  BlockMatrix<double> matrix_;
  std::vector<int> offsets_, columns_;
  std::vector<double> values_, rhs_, x_;
  std::shared_ptr<breccia_solver> solver_;
};

}  // namespace

Entrant c_entrant(bool pinned) {
  return {pinned ? "c-pinned" : "c", [=](const BlockMatrix<double>& matrix, const Options& options) {
            return std::make_unique<CApi>(matrix, options, pinned);
          }};
}

}  // namespace breccia::perf
