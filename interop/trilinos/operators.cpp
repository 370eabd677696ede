#include <Tpetra_MultiVector.hpp>
#include <Tpetra_Vector.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/stopwatch.hpp>
#include <breccia/interop/trilinos/block_copy.hpp>
#include <breccia/interop/trilinos/operators.hpp>
#include <utility>

namespace breccia::trilinos {

namespace {

bool overlap(const MultiVector& x, const MultiVector& y) {
  const auto a = x.getLocalViewDevice(Tpetra::Access::ReadOnly), b = y.getLocalViewDevice(Tpetra::Access::ReadOnly);
  return std::less()(a.data(), b.data() + b.span()) && std::less()(b.data(), a.data() + a.span());
}

void check_shapes(const MultiVector& x, const Placement& from, const MultiVector& y, const Placement& to) {
  if (x.getNumVectors() != y.getNumVectors())
    fail("the input has ", x.getNumVectors(), " columns, but the output has ", y.getNumVectors());
  if (std::int64_t(x.getLocalLength()) != from.size() || std::int64_t(y.getLocalLength()) != to.size())
    fail("on rank ", x.getMap()->getComm()->getRank(), " the input and output have ", x.getLocalLength(), " and ",
         y.getLocalLength(), " rows, but the matrix's maps have ", from.size(), " and ", to.size());
}

}  // namespace

struct Inverse::State {
  State(const RowMatrix& matrix, std::optional<int> block_size, const Options& options)
      : copy(BlockCopy::analyse(matrix, block_size)),
        solver(copy.matrix(), options),
        tolerance(*solver.options().tolerance),
        input(allocate<double>("input", copy.matrix().size())),
        output(allocate<double>("output", copy.matrix().size())) {}

  BlockCopy copy;
  breccia::Solver<double> solver;
  double tolerance;              // that of the parameters
  Vector<double> input, output;  // for columns that cannot be used where they are
};

Inverse::Inverse(Teuchos::RCP<const RowMatrix> matrix, std::optional<int> block_size)
    : matrix_(std::move(matrix)), block_size_(block_size) {}

Inverse::~Inverse() = default;

const RowMatrix& Inverse::matrix() const {
  if (matrix_.is_null()) fail("the matrix is null; call setMatrix first");
  return *matrix_;
}

breccia::Solver<double>& Inverse::solver() const {
  if (!isComputed()) fail("call compute first");
  return state_->solver;
}

Options Inverse::options() const {
  if (!state_) return parameters_.options;
  Options options = state_->solver.options();
  options.tolerance = state_->tolerance;
  options.absolute_tolerance = parameters_.options.absolute_tolerance;
  return options;
}

void Inverse::use_tolerance(std::optional<double> tolerance) const {
  const Options& asked = parameters_.options;
  breccia::Solver<double>& computed = solver();
  computed.set_criteria(tolerance.value_or(state_->tolerance), tolerance ? 0 : asked.absolute_tolerance,
                        asked.max_iterations);
}

void Inverse::setParameters(const Teuchos::ParameterList& list) {
  const Parameters parameters(list);
  if (parameters == parameters_) return;
  parameters_ = parameters;
  state_.reset();
}

void Inverse::setMatrix(const Teuchos::RCP<const RowMatrix>& matrix) {
  if (state_ && (matrix.is_null() || !state_->copy.follows(*matrix))) state_.reset();
  matrix_ = matrix;
  computed_ = false;
}

void Inverse::initialize() {
  Stopwatch watch{ExecutionSpace()};
  state_.reset();
  computed_ = false;
  state_ = std::make_unique<State>(matrix(), parameters_.block_size ? parameters_.block_size : block_size_,
                                   with_defaults(parameters_.options));
  initializing_ = {initializing_.calls + 1, initializing_.seconds + watch.lap()};
}

void Inverse::compute() {
  computed_ = false;
  if (!state_ || !state_->copy.follows(matrix())) initialize();
  Stopwatch watch{ExecutionSpace()};
  state_->copy.read_values(matrix());
  state_->solver.update();
  computed_ = true;
  computing_ = {computing_.calls + 1, computing_.seconds + watch.lap()};
}

void Inverse::for_each_column(const MultiVector& x, MultiVector& y, Teuchos::ETransp mode, double alpha, double beta,
                              Guess guess, const Column& column) const {
  if (!isComputed()) fail("call compute first");
  Stopwatch watch{ExecutionSpace()};
  const BlockCopy& copy = state_->copy;
  const Placement& from = mode == Teuchos::NO_TRANS ? copy.range() : copy.domain();
  const Placement& to = mode == Teuchos::NO_TRANS ? copy.domain() : copy.range();
  bool aliased = false;
  copy.matrix().halo().communicator()->together([&] {
    check_shapes(x, from, y, to);
    aliased = overlap(x, y);  // where Tpetra throws, on a rank that still holds a host view
  });

  // Writing one column of Y must not spoil a later one of X.
  const MultiVector source(x, aliased && x.getNumVectors() > 1 ? Teuchos::Copy : Teuchos::View);
  const bool direct = to.trivial() && !aliased && alpha == 1 && beta == 0;
  for (std::size_t j = 0; j < x.getNumVectors(); ++j) {
    const auto x_j = source.getVector(j)->getLocalViewDevice(Tpetra::Access::ReadOnly);
    const auto y_j = y.getVectorNonConst(j)->getLocalViewDevice(Tpetra::Access::ReadWrite);
    const std::size_t size = state_->input.size();
    const auto output = wrap<MemorySpace>(direct ? y_j.data() : state_->output.data(), size);
    if (!from.trivial()) from.scatter(x_j.data(), state_->input);
    if (guess == Guess::given && !direct) to.scatter(y_j.data(), output);
    if (alpha == 0) {
      fill(ExecutionSpace(), state_->output, 0);
    } else {
      column(wrap<MemorySpace>(from.trivial() ? x_j.data() : state_->input.data(), size), output);
    }
    if (!direct) to.gather(alpha, output, beta, y_j.data());
  }
  applying_ = {applying_.calls + 1, applying_.seconds + watch.lap()};
}

Options Preconditioner::with_defaults(Options options) const {
  if (options.precision == Precision::automatic) options.precision = Precision::full;
  return options;
}

void Preconditioner::apply(const MultiVector& x, MultiVector& y, Teuchos::ETransp mode, double alpha,
                           double beta) const {
  for_each_column(x, y, mode, alpha, beta, Guess::zero, [&](const Vector<const double>& r, const Vector<double>& z) {
    const std::optional<Status> failure =
        mode == Teuchos::NO_TRANS ? solver().precondition(r, z) : solver().precondition_transposed(r, z);
    if (!failure) return;
    // A solve stops at once on a fault in the data, and names its row.
    const std::string cause = failure == Status::breakdown ? "" : solve_column(r, z, mode, Guess::zero).message;
    fail("the preconditioner failed with ", name(*failure), cause.empty() ? "" : ": ", cause);
  });
}

Result Inverse::solve_column(const Vector<const double>& b, const Vector<double>& x, Teuchos::ETransp mode,
                             Guess guess) const {
  return mode == Teuchos::NO_TRANS ? solver().solve(b, x, guess) : solver().solve_transposed(b, x, guess);
}

std::vector<Result> Solver::solve(const MultiVector& b, MultiVector& x, Teuchos::ETransp mode,
                                  std::optional<double> tolerance) const {
  use_tolerance(tolerance);
  std::vector<Result> results;
  for_each_column(b, x, mode, 1, 0, Guess::given, [&](const Vector<const double>& b_j, const Vector<double>& x_j) {
    results.push_back(solve_column(b_j, x_j, mode, Guess::given));
  });
  return results;
}

void Solver::apply(const MultiVector& x, MultiVector& y, Teuchos::ETransp mode, double alpha, double beta) const {
  use_tolerance(std::nullopt);
  for_each_column(x, y, mode, alpha, beta, Guess::zero,
                  [&](const Vector<const double>& x_j, const Vector<double>& y_j) {
                    const Result result = solve_column(x_j, y_j, mode, Guess::zero);
                    const bool usable = result.status == Status::iteration_limit || result.status == Status::breakdown;
                    if (result.status != Status::converged && !(usable && parameters().inexact)) fail(result.message);
                  });
}

}  // namespace breccia::trilinos
