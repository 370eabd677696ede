#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/batched/lu.hpp>
#include <breccia/solvers/batched/lu_kernel.hpp>
#include <breccia/solvers/batched/vector_crew.hpp>

namespace breccia::batched {

namespace {

#if defined(BRECCIA_VECTOR_TYPES)
template <class T, int Size, int Width = Size>
using Kernel = LuKernel<VectorCrew<T, Size>, Size, Width>;

template <class T>
using Kernels = Choices<Kernel<T, 2>, Kernel<T, 3>, Kernel<T, 4>, Kernel<T, 6>, Kernel<T, 8>, Kernel<T, max_size, 4>>;
#else
template <class T, int Size, int Threads, int Width = Size>
using Kernel = LuKernel<ThreadCrew<T, Threads, divide_up(Size, Threads)>, Size, Width>;

template <class T>
using Kernels = Choices<Kernel<T, 2, 1>, Kernel<T, 3, 1>, Kernel<T, 4, 2>, Kernel<T, 6, 2>, Kernel<T, 8, 8>,
                        Kernel<T, 12, 4>, Kernel<T, 16, 16>, Kernel<T, 24, 8, 8>, Kernel<T, 32, 32>,
                        Kernel<T, 64, 32, 16>, Kernel<T, 96, 32, 16>, Kernel<T, max_size, 32, 16>>;
#endif

}  // namespace

template <class Scalar>
Lu<Scalar>::Lu(const Shape& shape, const ExecutionSpace& space) : Batch<Scalar>(shape, space) {}

template <class Scalar>
void Lu<Scalar>::factor(Span<const Scalar> matrices) {
  run("breccia::batched::factor", this->matrices_.input(this->space(), matrices), nullptr, nullptr);
  factored_ = true;
}

template <class Scalar>
void Lu<Scalar>::solve(Span<const Scalar> b, Span<Scalar> x) {
  if (!factored_) fail("the batch has no factors to solve with: call factor first");
  run("breccia::batched::solve", nullptr, this->b_.input(this->space(), b), this->x_.output(x));
  this->x_.finish(this->space(), x);
}

template <class Scalar>
void Lu<Scalar>::factor_and_solve(Span<const Scalar> matrices, Span<const Scalar> b, Span<Scalar> x) {
  run("breccia::batched::factor_and_solve", this->matrices_.input(this->space(), matrices),
      this->b_.input(this->space(), b), this->x_.output(x));
  factored_ = false;
  this->x_.finish(this->space(), x);
}

template <class Scalar>
void Lu<Scalar>::run(const char* label, const Scalar* matrices, const Scalar* b, Scalar* x) {
  const Shape& shape = this->shape();
  Kernels<Scalar>::with_first_fit(shape.size, [&](auto* kernel) {
    using Chosen = std::remove_pointer_t<decltype(kernel)>;
    using Crew = typename Chosen::Crew;
    if (factor_status_.size() == 0 && !(Chosen::one_panel && b != nullptr)) {
      const std::size_t rows = padded_count<Crew>(shape) * shape.size;
      factors_ = allocate<Scalar>("batched::factors", rows * shape.size);
      pivot_rows_ = allocate<std::uint8_t>("batched::pivot_rows", rows);
      factor_status_ = allocate<Status>("batched::factor_status", shape.count);
    }
    const LuTask<Scalar> task{
        matrices, b, x, {factors_.data(), pivot_rows_.data()}, factor_status_.data(), this->status().data()};
    for_each_crew<Crew>(label, this->space(), shape, Chosen{task});
  });
}

#define BRECCIA_INSTANTIATE(Scalar) template class Lu<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia::batched
