#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/batched/krylov.hpp>
#include <breccia/solvers/batched/krylov_kernel.hpp>
#include <breccia/solvers/batched/vector_crew.hpp>

namespace breccia::batched {

namespace {

#if defined(BRECCIA_VECTOR_TYPES)
template <class T>
using Crews = Choices<VectorCrew<T, 3>, VectorCrew<T, 32>, ThreadCrew<T, 1, max_size>>;
#else
template <class T>
using Crews =
    Choices<ThreadCrew<T, 1, 3>, ThreadCrew<T, 4, 2>, ThreadCrew<T, 8, 2>, ThreadCrew<T, 32, 1>, ThreadCrew<T, 32, 4>>;
#endif

}  // namespace

template <class Scalar>
Krylov<Scalar>::Krylov(const Shape& shape, const KrylovOptions& options, const ExecutionSpace& space)
    : Batch<Scalar>(shape, space),
      weights_("the weights", shape.count * shape.size),
      iterations_(filled(space, "batched::iterations", shape.count, 0)),
      residual_norms_(filled(space, "batched::residual_norms", shape.count, Scalar(NAN))) {
  set_options(options);
}

template <class Scalar>
void Krylov<Scalar>::set_options(const KrylovOptions& options) {
  const double tolerance = options.tolerance.value_or(std::is_same_v<Scalar, float> ? 1e-3 : 1e-8);
  if (!(tolerance >= 0 && tolerance < 1)) fail("tolerance is ", tolerance, ", but must be at least 0 and below 1");
  if (!(options.absolute_tolerance >= 0 && is_finite(Scalar(options.absolute_tolerance))))
    fail("absolute_tolerance is ", options.absolute_tolerance, ", but must be finite and at least 0");
  if (options.max_iterations < 0) fail("max_iterations is ", options.max_iterations, ", but must be at least 0");
  if (options.restart < 1 || options.restart > max_restart)
    fail("restart is ", options.restart, ", but must be 1 to ", max_restart);
  options_ = options;
  options_.tolerance = tolerance;
}

template <class Scalar>
void Krylov<Scalar>::solve(Span<const Scalar> matrices, Span<const Scalar> b, Span<Scalar> x,
                           const std::optional<Span<const Scalar>>& weights) {
  const ExecutionSpace& space = this->space();
  KrylovTask<Scalar> task{};
  task.matrices = this->matrices_.input(space, matrices);
  task.b = this->b_.input(space, b);
  if (weights) task.weights = weights_.input(space, *weights);
  task.x = options_.zero_guess ? this->x_.output(x) : this->x_.input_output(space, x);
  if (!options_.zero_guess) task.guess = task.x;
  task.residual_norms = residual_norms_.data();
  task.iterations = iterations_.data();
  task.status = this->status().data();
  task.tolerance = Scalar(*options_.tolerance);
  task.absolute_tolerance = Scalar(options_.absolute_tolerance);
  task.max_iterations = options_.max_iterations;
  task.restart = options_.restart;

  Crews<Scalar>::with_first_fit(this->shape().size, [&](auto* crew) {
    using Crew = std::remove_pointer_t<decltype(crew)>;
    if (options_.method == Method::gmres) {
      for_each_crew<Crew>("breccia::batched::gmres", space, this->shape(), KrylovKernel<Crew, Gmres>{task});
    } else {
      for_each_crew<Crew>("breccia::batched::bicgstab", space, this->shape(), KrylovKernel<Crew, Bicgstab>{task});
    }
  });
  this->x_.finish(space, x);
}

#define BRECCIA_INSTANTIATE(Scalar) template class Krylov<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia::batched
