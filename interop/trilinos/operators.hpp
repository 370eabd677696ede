// breccia's preconditioners and solver as Tpetra operators.
#pragma once

#include <Ifpack2_Details_CanChangeMatrix.hpp>
#include <Ifpack2_Preconditioner.hpp>
#include <breccia/interop/trilinos/parameters.hpp>
#include <breccia/interop/trilinos/types.hpp>
#include <breccia/solvers/solver.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace breccia::trilinos {

/// What Preconditioner and Solver share: Ifpack2's life cycle, on a BlockCrsMatrix or a CrsMatrix
/// with any maps. Calls but the getters are collective. Bad input throws Error on every rank.
class Inverse : public Ifpack2::Preconditioner<double>, public Ifpack2::Details::CanChangeMatrix<RowMatrix> {
 public:
  /// A block of a CrsMatrix is `block_size` consecutive global ids. The parameter of that name overrides it.
  explicit Inverse(Teuchos::RCP<const RowMatrix> matrix, std::optional<int> block_size = std::nullopt);
  ~Inverse() override;

  /// See `valid_parameters`; those left out take their defaults. A change undoes `initialize`.
  void setParameters(const Teuchos::ParameterList& list) override;
  /// Undoes `compute`, and `initialize` too unless the two matrices share their graph.
  void setMatrix(const Teuchos::RCP<const RowMatrix>& matrix) override;
  /// Analyses the graph, which must be fill complete. The matrix need not be.
  void initialize() override;
  /// Copies the values and updates the preconditioner. It initializes first if that is due.
  void compute() override;

  /// The matrix's range map and domain map, in that order, as this is its inverse.
  Teuchos::RCP<const Map> getDomainMap() const override { return matrix().getRangeMap(); }
  Teuchos::RCP<const Map> getRangeMap() const override { return matrix().getDomainMap(); }
  Teuchos::RCP<const RowMatrix> getMatrix() const override { return matrix_; }
  bool hasTransposeApply() const override { return true; }
  bool isInitialized() const override { return state_ != nullptr; }
  bool isComputed() const override { return isInitialized() && computed_; }

  int getNumInitialize() const override { return initializing_.calls; }
  int getNumCompute() const override { return computing_.calls; }
  int getNumApply() const override { return applying_.calls; }
  double getInitializeTime() const override { return initializing_.seconds; }
  double getComputeTime() const override { return computing_.seconds; }
  double getApplyTime() const override { return applying_.seconds; }

  /// The options in force. `compute` fills in those that were left open.
  Options options() const;

 protected:
  /// Maps one column x to y, in the solver's layout. The two do not overlap.
  using Column = std::function<void(const Vector<const double>& x, const Vector<double>& y)>;

  /// Y = alpha column(X) + beta Y. If the guess is given, y holds Y's column on entry.
  void for_each_column(const MultiVector& x, MultiVector& y, Teuchos::ETransp mode, double alpha, double beta,
                       Guess guess, const Column& column) const;
  /// These three throw before `compute`.
  breccia::Solver<double>& solver() const;
  Result solve_column(const Vector<const double>& b, const Vector<double>& x, Teuchos::ETransp mode, Guess guess) const;
  /// Sets the tolerance of later solves; none restores that of the parameters.
  void use_tolerance(std::optional<double> tolerance) const;
  const Parameters& parameters() const { return parameters_; }

 private:
  struct State;
  struct Tally {
    int calls = 0;
    double seconds = 0;
  };

  virtual Options with_defaults(Options options) const { return options; }
  const RowMatrix& matrix() const;

  Teuchos::RCP<const RowMatrix> matrix_;
  std::optional<int> block_size_;
  Parameters parameters_;
  std::unique_ptr<State> state_;
  bool computed_ = false;
  Tally initializing_, computing_;
  mutable Tally applying_;
};

/// One application of the preconditioner that "precond" names. It is stored in double unless
/// "precision" says otherwise, since a Krylov method that is not flexible needs it linear.
class Preconditioner final : public Inverse {
 public:
  using Inverse::Inverse;

  /// Y = alpha M X + beta Y. Y may overlap X, and with beta = 0 it is not read. Throws for a singular
  /// pivot block, and for data that is not finite.
  void apply(const MultiVector& x, MultiVector& y, Teuchos::ETransp mode = Teuchos::NO_TRANS, double alpha = 1,
             double beta = 0) const override;
  std::string description() const override { return "breccia::trilinos::Preconditioner"; }

 private:
  Options with_defaults(Options options) const override;
};

/// A whole solve, to a tolerance on the true residual.
class Solver final : public Inverse {
 public:
  using Inverse::Inverse;

  /// Solves A X = B from the guess in X, and reports on each column. A failure is a status. A
  /// `tolerance` replaces both of the parameters' for this call.
  std::vector<Result> solve(const MultiVector& b, MultiVector& x, Teuchos::ETransp mode = Teuchos::NO_TRANS,
                            std::optional<double> tolerance = std::nullopt) const;
  /// Y = alpha A^-1 X + beta Y, from a guess of zero. Y may overlap X, and with beta = 0 it is not
  /// read. Having no way to return a status, it throws if a column fails; with "inexact", only for
  /// a singular pivot or data that is not finite.
  void apply(const MultiVector& x, MultiVector& y, Teuchos::ETransp mode = Teuchos::NO_TRANS, double alpha = 1,
             double beta = 0) const override;
  std::string description() const override { return "breccia::trilinos::Solver"; }
};

}  // namespace breccia::trilinos
