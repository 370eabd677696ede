#include <Teuchos_AbstractFactoryStd.hpp>
#include <Teuchos_ParameterListAcceptorDefaultBase.hpp>
#include <Thyra_TpetraThyraWrappers.hpp>
#include <breccia/interop/trilinos/stratimikos.hpp>
#include <breccia/interop/trilinos/thyra_solver.hpp>
#include <utility>

namespace breccia::trilinos {

namespace {

using Teuchos::RCP;

/// What the two factories share. `Base` is Thyra's interface.
template <class Base>
class Factory : public Base, public Teuchos::ParameterListAcceptorDefaultBase {
 public:
  void setParameterList(const RCP<Teuchos::ParameterList>& list) override {
    if (list.is_null()) fail("the parameter list is null");
    const Parameters checked(*list);
    setMyParamList(list);
  }
  RCP<const Teuchos::ParameterList> getValidParameters() const override { return valid_parameters(); }
  bool isCompatible(const ThyraSource& source) const override { return !matrix_behind(source).is_null(); }

 protected:
  Teuchos::ParameterList parameters() const {
    return getMyParamList().is_null() ? Teuchos::ParameterList() : *getMyParamList();
  }
};

template <class T>
void hand_back(T* target, const T& value) {
  if (target != nullptr) *target = value;
}

class SolverFactory final : public Factory<Thyra::LinearOpWithSolveFactoryBase<double>> {
 public:
  RCP<Thyra::LinearOpWithSolveBase<double>> createOp() const override { return Teuchos::rcp(new ThyraSolver); }

  void initializeOp(const RCP<const ThyraSource>& source, Thyra::LinearOpWithSolveBase<double>* solver,
                    Thyra::ESupportSolveUse /*use*/) const override {
    Teuchos::dyn_cast<ThyraSolver>(*solver).initialize(source, parameters());
  }

  void uninitializeOp(Thyra::LinearOpWithSolveBase<double>* solver, RCP<const ThyraSource>* source,
                      RCP<const Thyra::PreconditionerBase<double>>* preconditioner,
                      RCP<const ThyraSource>* approximation, Thyra::ESupportSolveUse* use) const override {
    hand_back(source, Teuchos::dyn_cast<ThyraSolver>(*solver).uninitialize());
    hand_back(preconditioner, {});
    hand_back(approximation, {});
    hand_back(use, Thyra::SUPPORT_SOLVE_UNSPECIFIED);
  }
};

struct ThyraPreconditioner final : Thyra::DefaultPreconditioner<double> {
  RCP<const ThyraSource> source;
  RCP<Preconditioner> inverse = Teuchos::rcp(new Preconditioner(Teuchos::null));  // outlives `uninitialize`
};

class PreconditionerFactory final : public Factory<Thyra::PreconditionerFactoryBase<double>> {
 public:
  RCP<Thyra::PreconditionerBase<double>> createPrec() const override { return Teuchos::rcp(new ThyraPreconditioner); }
  bool applyTransposeSupportsConj(Thyra::EConj /*conjugate*/) const override { return true; }

  void initializePrec(const RCP<const ThyraSource>& source, Thyra::PreconditionerBase<double>* preconditioner,
                      Thyra::ESupportSolveUse /*use*/) const override {
    auto& ours = Teuchos::dyn_cast<ThyraPreconditioner>(*preconditioner);
    compute_for(*ours.inverse, *source, parameters());
    ours.source = source;
    ours.initializeUnspecified(Thyra::createLinearOp(RCP<Tpetra::Operator<double>>(ours.inverse),
                                                     source->getOp()->domain(), source->getOp()->range()));
  }

  void uninitializePrec(Thyra::PreconditionerBase<double>* preconditioner, RCP<const ThyraSource>* source,
                        Thyra::ESupportSolveUse* use) const override {
    auto& ours = Teuchos::dyn_cast<ThyraPreconditioner>(*preconditioner);
    ours.uninitialize();
    hand_back(source, std::exchange(ours.source, Teuchos::null));
    hand_back(use, Thyra::SUPPORT_SOLVE_UNSPECIFIED);
  }
};

}  // namespace

void enable(Stratimikos::DefaultLinearSolverBuilder& builder, const std::string& name) {
  if (builder.getValidParameters()->sublist("Linear Solver Types").isParameter(name) ||
      builder.getValidParameters()->sublist("Preconditioner Types").isParameter(name))
    fail("the builder already has a type named '", name, "'");
  builder.setLinearSolveStrategyFactory(
      Teuchos::abstractFactoryStd<Thyra::LinearOpWithSolveFactoryBase<double>, SolverFactory>(), name);
  builder.setPreconditioningStrategyFactory(
      Teuchos::abstractFactoryStd<Thyra::PreconditionerFactoryBase<double>, PreconditionerFactory>(), name);
}

}  // namespace breccia::trilinos
