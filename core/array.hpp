// Arrays in the solver's memory, and references to the caller's.
#pragma once

#include <breccia/core/backend.hpp>
#include <breccia/core/error.hpp>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <vector>

namespace breccia {

template <class T>
using Vector = Kokkos::View<T*, MemorySpace>;
using Indices = Vector<int>;

/// A View of the caller's host array. Name a memory space to wrap an array that lives there.
template <class Space = Kokkos::HostSpace, class T>
Kokkos::View<T*, Space, Kokkos::MemoryUnmanaged> wrap(T* data, std::size_t size) {
  return Kokkos::View<T*, Space, Kokkos::MemoryUnmanaged>(data, size);
}

/// A Vector, or a View in `Space`, whose entries are not initialised. Throws std::bad_alloc if there is no room.
template <class T, class Space = MemorySpace>
Kokkos::View<T*, Space> allocate(const std::string& label, std::size_t size) {
  try {
    return Kokkos::View<T*, Space>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "breccia::" + label), size);
  } catch (const std::runtime_error&) {  // which is how Kokkos says so
    throw std::bad_alloc();
  }
}

/// Refers to a contiguous rank-1 View, on the host or the device, or to a std::vector.
template <class T>
class Span {
 public:
  using Value = std::remove_const_t<T>;
  using HostVector = std::conditional_t<std::is_const_v<T>, const std::vector<Value>, std::vector<Value>>;

  template <class Data, class... Properties>
  Span(const Kokkos::View<Data, Properties...>& view)  // NOLINT(google-explicit-constructor)
      : data_(view.data()),
        size_(view.size()),
        resident_(std::is_same_v<typename Kokkos::View<Data, Properties...>::memory_space, MemorySpace> || !on_gpu) {
    static_assert(int(Kokkos::View<Data, Properties...>::traits::rank) == 1, "breccia takes rank-1 Views");
    if (size_ > 1 && view.stride(0) != 1) fail("a View with stride ", view.stride(0), " is not contiguous");
  }
  Span(HostVector& vector)  // NOLINT(google-explicit-constructor)
      : data_(vector.data()), size_(vector.size()), resident_(!on_gpu) {}
  template <class Mutable, class = std::enable_if_t<std::is_same_v<const Mutable, T> && !std::is_const_v<Mutable>>>
  Span(const Span<Mutable>& span)  // NOLINT(google-explicit-constructor)
      : data_(span.data()), size_(span.size()), resident_(span.resident()) {}

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  /// Whether kernels can use the array where it is.
  bool resident() const { return resident_; }

  /// Copies the array to the start of `target`, in order on `space`.
  void copy_to(const ExecutionSpace& space, const Vector<Value>& target) const {
    const auto to = wrap<MemorySpace>(target.data(), size_);
    if (resident_) return Kokkos::deep_copy(space, to, wrap<MemorySpace>(data_, size_));
    Kokkos::deep_copy(space, to, wrap(data_, size_));
  }
  /// Fills the array from the start of `source`, in order on `space`.
  void copy_from(const ExecutionSpace& space, const Vector<const Value>& source) const {
    const auto from = wrap<MemorySpace>(source.data(), size_);
    if (resident_) return Kokkos::deep_copy(space, wrap<MemorySpace>(data_, size_), from);
    Kokkos::deep_copy(space, wrap(data_, size_), from);
  }

 private:
  T* data_;
  std::size_t size_;
  bool resident_;
};

/// A copy of `host` in the solver's memory, complete on return.
template <class T>
Vector<T> to_device(const ExecutionSpace& space, const std::string& label, const std::vector<T>& host) {
  Vector<T> vector = allocate<T>(label, host.size());
  Span<const T>(host).copy_to(space, vector);
  space.fence();
  return vector;
}

/// A host copy of `vector`, after the work that `space` holds.
template <class T>
std::vector<T> to_host(const ExecutionSpace& space, const Vector<T>& vector) {
  std::vector<T> host(vector.size());
  Span<T>(host).copy_from(space, vector);
  space.fence();
  return host;
}

/// Lengthens `vector` to `size`, unless it is that long, and keeps its entries.
template <class T>
void grow(const ExecutionSpace& space, Vector<T>& vector, std::size_t size) {
  if (vector.size() >= size) return;
  const Vector<T> longer = allocate<T>("grown", size);
  Span<const T>(vector).copy_to(space, longer);
  space.fence();
  vector = longer;
}

/// One entry of `vector`, after the work that `space` holds.
template <class T>
T read_one(const ExecutionSpace& space, const Vector<T>& vector, std::size_t index) {
  T value{};
  Kokkos::deep_copy(space, wrap(&value, 1), wrap<MemorySpace>(vector.data() + index, 1));
  space.fence();
  return value;
}

}  // namespace breccia
