#include <breccia/perf/opm_contender.hpp>
#include <breccia/perf/opm_cpr.hpp>

namespace breccia::perf {

namespace {

class Opm final : public Contender {
 public:
  Opm(const BlockMatrix<double>& matrix, const Options& options, OpmCpr::Variant variant)
      : space_(matrix.space()),
        values_(matrix.values()),
        solver_(OpmCpr::make(to_host(space_, matrix.pattern().offsets), to_host(space_, matrix.pattern().columns),
                             {matrix.block_size(), options.pressure_index.value_or(1), options.tolerance.value(),
                              options.max_iterations, variant})) {}

  void load(const Vector<double>& rhs) override { solver_->load(to_host(space_, values_), to_host(space_, rhs)); }
  void update() override { solver_->update(); }
  int solve(const Vector<double>& /*rhs*/, const Vector<double>& /*x*/) override { return solver_->solve(); }
  void unload(const Vector<double>& x) override {
    const std::vector<double> solution = solver_->solution();
    Span<const double>(solution).copy_to(space_, x);
    space_.fence();
  }

 private:
  ExecutionSpace space_;
  Vector<double> values_;
  std::unique_ptr<OpmCpr> solver_;
};

}  // namespace

std::vector<Entrant> opm_entrants() {
  const auto entrant = [](const char* name, OpmCpr::Variant variant) {
    return Entrant{name, [=](const BlockMatrix<double>& matrix, const Options& options) {
                     return std::make_unique<Opm>(matrix, options, variant);
                   }};
  };
  return {entrant("opm", {OpmCpr::Weights::quasi_impes, 1.6}), entrant("opm-sums", {OpmCpr::Weights::column_sums, 1.6}),
          entrant("opm-plain", {OpmCpr::Weights::column_sums, 1})};
}

}  // namespace breccia::perf
