#include <breccia/core/dispatch.hpp>
#include <breccia/precond/preconditioners.hpp>
#include <breccia/solvers/direct.hpp>
#include <breccia/solvers/stages.hpp>
#include <utility>

namespace breccia {

namespace {

template <class Scalar>
class CallersPreconditioner final : public Preconditioner<Scalar> {
 public:
  explicit CallersPreconditioner(const Problem<Scalar>& problem) : problem_(problem) {}

  Setup update(Reuse /*reuse*/) override { return {}; }
  void apply(const Vector<const Scalar>& r, const Vector<Scalar>& z) override {
    problem_.system.call(problem_.preconditioner, r.data(), z.data());
  }

 private:
  const Problem<Scalar>& problem_;
};

Elimination elimination_for(const Options& options) {
  if (options.precond == Precond::jacobi) return Elimination::diagonal;
  if (options.ordering == Ordering::natural) return Elimination::natural;
  return options.ordering == Ordering::colouring ? Elimination::coloured : Elimination::tuned;
}

/// The transposed problem takes the transpose of the original's cycle: its own pressure system would
/// sum the wrong equations.
template <class Scalar>
PressureStage<Scalar> pressure_stage(const Problem<Scalar>& problem, const Options& chosen, const Pressure& pressure) {
  const bool column_sums =
      chosen.weights == Weights::automatic ? pressure.conservative : chosen.weights == Weights::column_sums;
  const int sweeps = chosen.amg_sweeps.value_or(chosen.precond == Precond::cpr ? 0 : 1);
  return {&problem.given().system, pressure, column_sums, problem.given().weights,
          Cycle{sweeps, chosen.damping, problem.original != nullptr}};
}

}  // namespace

template <class Scalar>
std::shared_ptr<const FactorPattern> analyse(const Problem<Scalar>& problem, const Options& options) {
  if (options.precond == Precond::none) return nullptr;
  if (options.precond == Precond::automatic || uses_amg(options.precond))
    problem.system.matrix.diagonal_entries();  // throws if one is missing
  if (options.precond == Precond::amg) return nullptr;
  const BlockMatrix<Scalar>& a = problem.factorised();
  return std::make_shared<FactorPattern>(a.space(), a.pattern(), a.diagonal_entries(), elimination_for(options),
                                         options.subdomains);
}

template <class Scalar>
std::unique_ptr<Preconditioner<Scalar>> make_stages(const Problem<Scalar>& problem, const Options& chosen,
                                                    const std::shared_ptr<const FactorPattern>& pattern,
                                                    const Pressure& pressure) {
  if (chosen.method == Method::direct) return make_direct(problem.system);
  if (problem.preconditioner) return std::make_unique<CallersPreconditioner<Scalar>>(problem);
  Stages<Scalar> stages;
  if (uses_amg(chosen.precond)) stages.pressure = pressure_stage(problem, chosen, pressure);
  if (chosen.precond != Precond::amg && chosen.precond != Precond::none) {
    const bool ilu0 =
        chosen.precond == Precond::cpr ? chosen.smoother == Smoother::ilu0 : chosen.precond == Precond::ilu0;
    stages.factors = {problem.factorised(), pattern, ilu0 ? Updates::all : Updates::diagonal, chosen.relaxation};
  }
  if (chosen.precond == Precond::cpr) {
    stages.steps_before = chosen.stage_order == StageOrder::pressure_first ? 0 : chosen.smoothing_steps;
    stages.steps_after = chosen.stage_order == StageOrder::smoother_first ? 0 : chosen.smoothing_steps;
    if (problem.original != nullptr) std::swap(stages.steps_before, stages.steps_after);
  }
  return chosen.precision == Precision::mixed ? make_preconditioner<Scalar, float>(problem.system, stages)
                                              : make_preconditioner<Scalar, double>(problem.system, stages);
}

#define BRECCIA_INSTANTIATE(Scalar)                                                              \
  template std::shared_ptr<const FactorPattern> analyse(const Problem<Scalar>&, const Options&); \
  template std::unique_ptr<Preconditioner<Scalar>> make_stages(                                  \
      const Problem<Scalar>&, const Options&, const std::shared_ptr<const FactorPattern>&, const Pressure&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
