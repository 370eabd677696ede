#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/reducer.hpp>
#include <breccia/core/status.hpp>
#include <breccia/solvers/batched/shape.hpp>
#include <cstdint>
#include <optional>

namespace breccia::batched {

/// The systems whose status is not `converged`.
struct Failures {
  std::int64_t count = 0;
  std::optional<std::int64_t> first;
};

/// What the batched solvers share: the caller's arrays, and a status for each system.
///
/// All work is ordered on the execution space. A call whose arrays are all in the solver's memory
/// may return before its work ends; one with host arrays copies them, and returns when it is done.
template <class Scalar>
class Batch {
 public:
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  Batch(Batch&&) noexcept = default;
  Batch& operator=(Batch&&) noexcept = default;

  const Shape& shape() const { return shape_; }
  const ExecutionSpace& space() const { return space_; }

  /// How the last call ended for each system. It is in the solver's memory, and the next call
  /// overwrites it. Before the first call, every system reads `breakdown`.
  const Vector<Status>& status() const { return status_; }
  /// A summary of `status`. Fences.
  Failures failures() const;

 protected:
  /// One of the caller's arrays, with the copy that kernels use if it is out of their reach.
  class Argument {
   public:
    Argument(const char* name, std::int64_t size) : name_(name), size_(size) {}

    /// Where kernels find `array`. These throw if its length is wrong.
    const Scalar* input(const ExecutionSpace& space, Span<const Scalar> array);
    Scalar* output(Span<Scalar> array);
    Scalar* input_output(const ExecutionSpace& space, Span<Scalar> array);
    /// Brings what kernels wrote to `array`.
    void finish(const ExecutionSpace& space, Span<Scalar> array) const;

   private:
    template <class T>
    T* place(Span<T> array);

    const char* name_;
    std::int64_t size_;
    Vector<Scalar> copy_;
  };

  Batch(const Shape& shape, const ExecutionSpace& space);
  ~Batch() = default;

 private:
  Shape shape_;
  ExecutionSpace space_;
  Vector<Status> status_;
  Reducer reducer_;

 protected:
  Argument matrices_, b_, x_;
};

}  // namespace breccia::batched
