#include <breccia/core/dispatch.hpp>
#include <breccia/core/stopwatch.hpp>
#include <breccia/solvers/solver.hpp>
#include <breccia/solvers/strategy.hpp>
#include <utility>

namespace breccia {

namespace {

template <class Scalar>
void check_length(const char* what, std::size_t length, const BlockMatrix<Scalar>& a) {
  if (std::int64_t(length) != a.size())
    fail(what, " has ", length, " entries, but ", a.block_rows(), " block rows of size ", a.block_size(), " need ",
         a.size());
}

}  // namespace

template <class Scalar>
Solver<Scalar>::Solver(const BlockMatrix<Scalar>& matrix, const Options& options) {
  Stopwatch watch(matrix.space());
  strategy_ = std::make_unique<Strategy<Scalar>>(matrix, options);
  analyse_seconds_ = watch.lap();
}

template <class Scalar>
Solver<Scalar>::Solver(Solver&&) noexcept = default;
template <class Scalar>
Solver<Scalar>& Solver<Scalar>::operator=(Solver&&) noexcept = default;
template <class Scalar>
Solver<Scalar>::~Solver() = default;

template <class Scalar>
void Solver<Scalar>::update() {
  Stopwatch watch(strategy_->matrix().space());
  strategy_->update();
  update_seconds_ += watch.lap();
}

template <class Scalar>
Result Solver<Scalar>::solve(Span<const Scalar> rhs, Span<Scalar> x) {
  const ExecutionSpace& space = strategy_->matrix().space();
  check_length("the right-hand side", rhs.size(), strategy_->matrix());
  check_length("x", x.size(), strategy_->matrix());
  if (!strategy_->ready()) update();

  Result result;
  result.update_seconds = std::exchange(update_seconds_, 0);
  Stopwatch watch(space);
  if (!rhs.resident()) {
    if (rhs_.size() != rhs.size()) rhs_ = allocate<Scalar>("rhs", rhs.size());
    rhs.copy_to(space, rhs_);
  }
  x.copy_to(space, strategy_->solution());
  result.upload_seconds = watch.lap();
  strategy_->solve(wrap<MemorySpace, const Scalar>(rhs.resident() ? rhs.data() : rhs_.data(), rhs.size()), result);
  result.solve_seconds = watch.lap();
  x.copy_from(space, strategy_->solution());
  result.download_seconds = watch.lap();
  return result;
}

template <class Scalar>
const Options& Solver<Scalar>::options() const {
  return strategy_->options();
}

template <class Scalar>
int Solver<Scalar>::rebuilds() const {
  return strategy_->rebuilds();
}

#define BRECCIA_INSTANTIATE(Scalar) template class Solver<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
