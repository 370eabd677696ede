#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/batched/batch.hpp>
#include <climits>

namespace breccia::batched {

namespace {

/// A failed system counts as `offset + slope * index`.
struct FailureWeight {
  const Status* status;
  double offset, slope;

  KOKKOS_FORCEINLINE_FUNCTION Single operator()(std::int64_t i) const {
    return {{status[i] == Status::converged ? 0 : offset + slope * double(i)}};
  }
};

}  // namespace

const Shape& checked(const Shape& shape) {
  if (shape.size < 1 || shape.size > max_size)
    fail("the systems of a batch have size ", shape.size, ", but must have 1 to ", max_size);
  if (shape.count < 0 || shape.count > INT_MAX)
    fail("a batch has ", shape.count, " systems, but must have 0 to ", INT_MAX);
  return shape;
}

template <class Scalar>
Batch<Scalar>::Batch(const Shape& shape, const ExecutionSpace& space)
    : shape_(checked(shape)),
      space_(space),
      status_(filled(space, "batched::status", shape.count, Status::breakdown)),
      reducer_(space, serial_communicator()),
      matrices_("the matrices", shape.count * shape.size * shape.size),
      b_("b", shape.count * shape.size),
      x_("x", shape.count * shape.size) {}

template <class Scalar>
Failures Batch<Scalar>::failures() const {
  const std::int64_t count = shape_.count;
  const char* const label = "breccia::batched::failures";
  const double failed = reducer_.run<Combine::sum, 1>(label, count, FailureWeight{status_.data(), 1, 0})[0];
  if (failed == 0) return {};
  const double from_end =
      reducer_.run<Combine::max, 1>(label, count, FailureWeight{status_.data(), double(count), -1})[0];
  return {std::int64_t(failed), count - std::int64_t(from_end)};
}

template <class Scalar>
template <class T>
T* Batch<Scalar>::Argument::place(Span<T> array) {
  if (std::int64_t(array.size()) != size_)
    fail("the batch needs ", size_, " values for ", name_, ", but got ", array.size());
  if (array.resident()) return array.data();
  if (copy_.size() < array.size()) copy_ = allocate<Scalar>("batched::argument", array.size());
  return copy_.data();
}

template <class Scalar>
const Scalar* Batch<Scalar>::Argument::input(const ExecutionSpace& space, Span<const Scalar> array) {
  const Scalar* const data = place(array);
  if (!array.resident()) {
    array.copy_to(space, copy_);
    space.fence();
  }
  return data;
}

template <class Scalar>
Scalar* Batch<Scalar>::Argument::output(Span<Scalar> array) {
  return place(array);
}

template <class Scalar>
Scalar* Batch<Scalar>::Argument::input_output(const ExecutionSpace& space, Span<Scalar> array) {
  Scalar* const data = place(array);
  if (!array.resident()) array.copy_to(space, copy_);
  return data;
}

template <class Scalar>
void Batch<Scalar>::Argument::finish(const ExecutionSpace& space, Span<Scalar> array) const {
  if (array.resident()) return;
  array.copy_from(space, copy_);
  space.fence();
}

#define BRECCIA_INSTANTIATE(Scalar) template class Batch<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia::batched
