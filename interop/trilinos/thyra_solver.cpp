#include <Thyra_TpetraThyraWrappers.hpp>
#include <algorithm>
#include <breccia/core/vector_kernels.hpp>
#include <breccia/interop/trilinos/block_copy.hpp>
#include <breccia/interop/trilinos/thyra_solver.hpp>
#include <cmath>
#include <limits>
#include <utility>

namespace breccia::trilinos {

namespace {

using Extraction = Thyra::TpetraOperatorVectorExtraction<double>;
using TpetraVector = Tpetra::Vector<double>;

/// The 2-norm, also of a vector whose squares overflow or vanish.
double norm_of(const TpetraVector& x) {
  const double plain = x.norm2();
  if (plain > 1e-100 && plain < 1e100) return plain;
  const double scale = scale_to_unit(x.normInf());
  if (scale == 1) return plain;
  TpetraVector scaled(x, Teuchos::Copy);
  scaled.scale(scale);
  return scaled.norm2() / scale;
}

/// What `measure` divides the residual's norm by, over the norm of b.
double measure_unit(const Thyra::SolveMeasureType& measure, const RowMatrix& a, Teuchos::ETransp mode,
                    const TpetraVector& b, const TpetraVector& guess) {
  if (measure.useDefault() || measure.denominator == Thyra::SOLVE_MEASURE_NORM_RHS) return 1;
  double norm = 1;
  if (measure.denominator == Thyra::SOLVE_MEASURE_NORM_INIT_RESIDUAL) {
    if (guess.norm1() == 0) return 1;
    if (mode != Teuchos::NO_TRANS && !a.hasTransposeApply())
      fail("Tpetra cannot give this matrix's first transposed residual; start from zero, or take another measure");
    TpetraVector residual(b, Teuchos::Copy);
    a.apply(guess, residual, mode, -1, 1);
    norm = norm_of(residual);
  }
  // The solver reports a b that is not finite, drops such a guess, and needs no unit for b = 0.
  const double size = norm_of(b), unit = norm / size;
  return std::isfinite(size) && std::isfinite(unit) ? unit : 1;
}

}  // namespace

Teuchos::RCP<const RowMatrix> matrix_behind(const ThyraSource& source) {
  using Wrapper = Thyra::TpetraLinearOp<double, Map::local_ordinal_type, Map::global_ordinal_type, Map::node_type>;
  const auto wrapper = Teuchos::rcp_dynamic_cast<const Wrapper>(source.getOp());
  if (wrapper.is_null()) return {};
  const auto matrix = Teuchos::rcp_dynamic_cast<const RowMatrix>(wrapper->getConstTpetraOperator());
  return !matrix.is_null() && BlockCopy::accepts(*matrix) ? matrix : Teuchos::null;
}

void compute_for(Inverse& inverse, const ThyraSource& source, const Teuchos::ParameterList& parameters) {
  const auto matrix = matrix_behind(source);
  if (matrix.is_null())
    fail("the operator must be a Thyra::TpetraLinearOp of a Tpetra::BlockCrsMatrix or Tpetra::CrsMatrix");
  inverse.setParameters(parameters);
  inverse.setMatrix(matrix);
  inverse.compute();
}

void ThyraSolver::initialize(const Teuchos::RCP<const ThyraSource>& source, const Teuchos::ParameterList& parameters) {
  source_ = Teuchos::null;
  compute_for(solver_, *source, parameters);
  source_ = source;
}

Teuchos::RCP<const ThyraSource> ThyraSolver::uninitialize() { return std::exchange(source_, Teuchos::null); }

const Thyra::LinearOpBase<double>& ThyraSolver::matrix() const {
  if (source_.is_null()) fail("call initializeOp first");
  return *source_->getOp();
}

Teuchos::RCP<const Thyra::VectorSpaceBase<double>> ThyraSolver::range() const {
  return source_.is_null() ? Teuchos::null : matrix().range();
}

Teuchos::RCP<const Thyra::VectorSpaceBase<double>> ThyraSolver::domain() const {
  return source_.is_null() ? Teuchos::null : matrix().domain();
}

void ThyraSolver::applyImpl(Thyra::EOpTransp mode, const Columns& x, const Teuchos::Ptr<Columns>& y, double alpha,
                            double beta) const {
  matrix().apply(mode, x, y, alpha, beta);
}

bool ThyraSolver::solveSupportsNewImpl(Thyra::EOpTransp mode, Teuchos::Ptr<const Criteria> criteria) const {
  return criteria.is_null() ||
         (solveSupportsSolveMeasureTypeImpl(mode, criteria->solveMeasureType) &&
          criteria->numeratorReductionFunc.is_null() && criteria->denominatorReductionFunc.is_null());
}

bool ThyraSolver::solveSupportsSolveMeasureTypeImpl(Thyra::EOpTransp /*mode*/,
                                                    const Thyra::SolveMeasureType& measure) const {
  return measure.useDefault() || (measure.numerator == Thyra::SOLVE_MEASURE_NORM_RESIDUAL &&
                                  measure.denominator != Thyra::SOLVE_MEASURE_NORM_RESIDUAL &&
                                  measure.denominator != Thyra::SOLVE_MEASURE_NORM_SOLUTION);
}

Thyra::SolveStatus<double> ThyraSolver::solveImpl(Thyra::EOpTransp mode, const Columns& b,
                                                  const Teuchos::Ptr<Columns>& x,
                                                  Teuchos::Ptr<const Criteria> criteria) const {
  const Criteria asked = criteria.is_null() ? Criteria() : *criteria;
  if (source_.is_null()) fail("call initializeOp first");
  if (!solveSupportsNewImpl(mode, criteria))
    fail("the solve measure ", asked.solveMeasureType,
         " is not supported; take the residual's 2-norm over 1, over that of b, or over its first value");
  const auto rhs = Extraction::getConstTpetraMultiVector(Teuchos::rcpFromRef(b));
  const auto solution = Extraction::getTpetraMultiVector(Teuchos::rcpFromPtr(x));
  if (rhs->getNumVectors() != solution->getNumVectors())
    fail("b has ", rhs->getNumVectors(), " columns, but x has ", solution->getNumVectors());
  const Teuchos::ETransp transposed = Thyra::real_trans(mode) == Thyra::NOTRANS ? Teuchos::NO_TRANS : Teuchos::TRANS;
  const bool specified = asked.requestedTol != Criteria::unspecifiedTolerance();
  if (specified && !(asked.requestedTol > 0)) fail("the requested tolerance is ", asked.requestedTol, ", not positive");
  const double wanted = specified ? asked.requestedTol : *solver_.options().tolerance;

  Thyra::SolveStatus<double> status;
  status.solveStatus = Thyra::SOLVE_STATUS_CONVERGED;
  status.achievedTol = 0;
  int iterations = 0;
  for (std::size_t j = 0; j < rhs->getNumVectors(); ++j) {
    const auto b_j = rhs->getVector(j);
    const auto x_j = solution->getVectorNonConst(j);
    const double unit = measure_unit(asked.solveMeasureType, *solver_.getMatrix(), transposed, *b_j, *x_j);
    if (unit == 0) continue;  // the guess is exact
    using Limits = std::numeric_limits<double>;
    std::optional<double> tolerance;
    if (specified || unit != 1) tolerance = std::clamp(wanted * unit, Limits::min(), 1 - Limits::epsilon());
    const Result result = solver_.solve(*b_j, *x_j, transposed, tolerance).front();
    iterations += result.iterations;
    if (std::isnan(result.relative_residual) || result.relative_residual / unit > status.achievedTol)
      status.achievedTol = result.relative_residual / unit;
    if (result.status == Status::converged || status.solveStatus != Thyra::SOLVE_STATUS_CONVERGED) continue;
    status.solveStatus = Thyra::SOLVE_STATUS_UNCONVERGED;
    status.message = text("column ", j, ": ", result.message);
  }
  status.extraParameters = Teuchos::parameterList();
  status.extraParameters->set("Iteration Count", iterations);  // where NOX looks
  return status;
}

}  // namespace breccia::trilinos
