#include <BelosSolverFactory.hpp>
#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Ifpack2_Factory.hpp>
#include <Teuchos_XMLParameterListHelpers.hpp>
#include <breccia/examples/waterflood/lists.hpp>
#include <breccia/interop/trilinos/operators.hpp>
#include <breccia/perf/trilinos/muelu.hpp>
#include <breccia/perf/trilinos/set_up.hpp>
#include <breccia/perf/trilinos/tpetra_system.hpp>
#include <numeric>
#include <optional>

namespace breccia::perf {

namespace {

using Teuchos::RCP;
using trilinos::MultiVector;
using TpetraOperator = Tpetra::Operator<double>;

/// Applies `first`, and then `second`.
class Product final : public TpetraOperator {
 public:
  Product(const RCP<const TpetraOperator>& first, const RCP<const TpetraOperator>& second)
      : first_(first), second_(second), between_(first->getRangeMap(), 1) {}

  RCP<const trilinos::Map> getDomainMap() const override { return first_->getDomainMap(); }
  RCP<const trilinos::Map> getRangeMap() const override { return second_->getRangeMap(); }
  void apply(const MultiVector& x, MultiVector& y, Teuchos::ETransp mode, double alpha, double beta) const override {
    first_->apply(x, between_, mode);
    second_->apply(between_, y, mode, alpha, beta);
  }

 private:
  RCP<const TpetraOperator> first_, second_;
  mutable MultiVector between_;
};

/// A solver on Tpetra's matrices. Filling them, scaled or not, counts as upload.
class OnTpetra final : public Contender {
 public:
  OnTpetra(const BlockMatrix<double>& source, const Options& options, const Teuchos::ParameterList& set_up)
      : source_(source),
        set_up_(set_up),
        offsets_(to_host(source.space(), source.pattern().offsets)),
        columns_(to_host(source.space(), source.pattern().columns)),
        matrix_(source.block_size(), offsets_, columns_, set_up_.get("blocks", true)),
        b_(Teuchos::rcp(new MultiVector(matrix_.get()->getRangeMap(), 1))),
        x_(Teuchos::rcp(new MultiVector(matrix_.get()->getDomainMap(), 1))) {
    if (set_up_.get("scale", false)) {
      std::vector<int> rows(offsets_.size());
      std::iota(rows.begin(), rows.end(), 0);
      scaling_.emplace(source.block_size(), rows, std::vector<int>(rows.begin(), rows.end() - 1), false);
      scaled_.emplace(source.block_size(), offsets_, columns_, false);
    }
    choose_preconditioner(options);
    if (set_up_.isParameter("Belos")) choose_belos(options);
  }

  void load(const Vector<double>& rhs) override {
    std::vector<double> values = to_host(source_.space(), source_.values());
    matrix_.set_values(values);
    if (scaled_) {
      scaling_->set_values(scale_rows(source_.block_size(), offsets_, columns_, values));
      scaled_->set_values(values);
    }
    Kokkos::deep_copy(Kokkos::subview(b_->getLocalViewDevice(Tpetra::Access::OverwriteAll), Kokkos::ALL, 0), rhs);
    x_->putScalar(0);
  }

  void update() override {
    if (ifpack_.is_null()) return update_muelu(preconditioner_, factorised(), set_up_.sublist("parameters"));
    if (!ifpack_->isInitialized()) ifpack_->initialize();
    ifpack_->compute();
  }

  int solve(const Vector<double>& /*rhs*/, const Vector<double>& /*x*/) override {
    if (belos_.is_null()) return dynamic_cast<trilinos::Solver&>(*ifpack_).solve(*b_, *x_).front().iterations;
    if (!problem_->isRightPrec())
      problem_->setRightPrec(scaling_ ? RCP<TpetraOperator>(new Product(scaling_->get(), preconditioner_))
                                      : preconditioner_);
    problem_->setProblem();
    belos_->solve();
    return belos_->getNumIters();
  }

  void unload(const Vector<double>& x) override {
    Kokkos::deep_copy(x, Kokkos::subview(x_->getLocalViewDevice(Tpetra::Access::ReadOnly), Kokkos::ALL, 0));
  }

 private:
  const RCP<trilinos::RowMatrix>& factorised() const { return (scaled_ ? *scaled_ : matrix_).get(); }

  void choose_preconditioner(const Options& options) {
    const auto type = set_up_.get<std::string>("type");
    Teuchos::ParameterList& parameters = set_up_.sublist("parameters");
    if (type == "MueLu") {
      parameters.get("number of equations", source_.block_size());
      parameters.get("verbosity", "none");
      return;
    }
    if (type != "breccia") {
      ifpack_ = Ifpack2::Factory::create<trilinos::RowMatrix>(type, factorised());
    } else if (set_up_.isParameter("Belos")) {
      ifpack_ = Teuchos::rcp(new trilinos::Preconditioner(factorised(), source_.block_size()));
    } else {
      ifpack_ = Teuchos::rcp(new trilinos::Solver(factorised(), source_.block_size()));
      parameters.set("tolerance", *options.tolerance);
    }
    ifpack_->setParameters(parameters);
    preconditioner_ = ifpack_;
  }

  void choose_belos(const Options& options) {
    const auto parameters = Teuchos::parameterList(set_up_.sublist("Belos parameters"));
    parameters->set("Convergence Tolerance", *options.tolerance).set("Maximum Iterations", options.max_iterations);
    belos_ = Belos::SolverFactory<double, MultiVector, TpetraOperator>().create(set_up_.get<std::string>("Belos"),
                                                                                parameters);
    problem_ = Teuchos::rcp(new Belos::LinearProblem<double, MultiVector, TpetraOperator>(matrix_.get(), x_, b_));
    belos_->setProblem(problem_);
  }

  BlockMatrix<double> source_;
  Teuchos::ParameterList set_up_;
  std::vector<int> offsets_, columns_;
  TpetraMatrix matrix_;
  std::optional<TpetraMatrix> scaling_, scaled_;
  RCP<MultiVector> b_, x_;
  RCP<Ifpack2::Preconditioner<double>> ifpack_;  // null for MueLu
  RCP<TpetraOperator> preconditioner_;
  RCP<Belos::LinearProblem<double, MultiVector, TpetraOperator>> problem_;
  RCP<Belos::SolverManager<double, MultiVector, TpetraOperator>> belos_;
};

}  // namespace

std::vector<Entrant> read_set_ups(const std::string& file, const std::string& names) {
  const RCP<const Teuchos::ParameterList> all = Teuchos::getParametersFromXmlFile(file);
  std::vector<std::string> chosen;
  for (const auto& entry : *all) chosen.push_back(entry.first);
  if (!names.empty()) chosen = waterflood::split_at_commas(names);

  std::vector<Entrant> entrants;
  for (const std::string& name : chosen) {
    if (!all->isSublist(name)) fail(file, " has no set-up named '", name, "'");
    entrants.push_back({name, [set_up = all->sublist(name)](const BlockMatrix<double>& matrix, const Options& options) {
                          return std::make_unique<OnTpetra>(matrix, options, set_up);
                        }});
  }
  return entrants;
}

}  // namespace breccia::perf
