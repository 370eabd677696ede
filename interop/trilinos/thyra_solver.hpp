#pragma once

#include <Thyra_LinearOpSourceBase.hpp>
#include <Thyra_LinearOpWithSolveBase.hpp>
#include <breccia/interop/trilinos/operators.hpp>

namespace breccia::trilinos {

using ThyraSource = Thyra::LinearOpSourceBase<double>;

/// The matrix behind a Thyra operator, or null if it is not one that the adapters take.
Teuchos::RCP<const RowMatrix> matrix_behind(const ThyraSource& source);

/// Computes `inverse` for the matrix behind `source`. The analysis is kept if the graph is the same.
void compute_for(Inverse& inverse, const ThyraSource& source, const Teuchos::ParameterList& parameters);

/// A matrix and its Solver, as Thyra sees them: `apply` multiplies, and `solve` inverts.
class ThyraSolver final : public Thyra::LinearOpWithSolveBase<double> {
 public:
  void initialize(const Teuchos::RCP<const ThyraSource>& source, const Teuchos::ParameterList& parameters);
  /// Keeps the analysis, since Thyra's model evaluators call it before each new Jacobian.
  Teuchos::RCP<const ThyraSource> uninitialize();

  Teuchos::RCP<const Thyra::VectorSpaceBase<double>> range() const override;
  Teuchos::RCP<const Thyra::VectorSpaceBase<double>> domain() const override;
  std::string description() const override { return solver_.description(); }

 private:
  using Columns = Thyra::MultiVectorBase<double>;
  using Criteria = Thyra::SolveCriteria<double>;

  bool opSupportedImpl(Thyra::EOpTransp mode) const override { return matrix().opSupported(mode); }
  void applyImpl(Thyra::EOpTransp mode, const Columns& x, const Teuchos::Ptr<Columns>& y, double alpha,
                 double beta) const override;
  bool solveSupportsImpl(Thyra::EOpTransp /*mode*/) const override { return true; }
  bool solveSupportsNewImpl(Thyra::EOpTransp mode, Teuchos::Ptr<const Criteria> criteria) const override;
  bool solveSupportsSolveMeasureTypeImpl(Thyra::EOpTransp mode, const Thyra::SolveMeasureType& measure) const override;
  Thyra::SolveStatus<double> solveImpl(Thyra::EOpTransp mode, const Columns& b, const Teuchos::Ptr<Columns>& x,
                                       Teuchos::Ptr<const Criteria> criteria) const override;

  const Thyra::LinearOpBase<double>& matrix() const;

  Teuchos::RCP<const ThyraSource> source_;
  Solver solver_{Teuchos::null};
};

}  // namespace breccia::trilinos
