#pragma once

#include <breccia/core/array.hpp>

namespace breccia {

/// Moves the caller's arrays to and from the solver's memory. A GPU reads ordinary host memory at a
/// fraction of its link's speed, so large arrays pass through pinned memory that all host threads fill.
/// The caller's memory is not pinned in place: that would outlive its being freed.
class Ferry {
 public:
  /// The source may be reused once `space` is fenced.
  template <class T>
  void upload(const ExecutionSpace& space, Span<const T> from, const Vector<T>& to) {
    if (!pays(from)) return from.copy_to(space, to);
    upload(space, reinterpret_cast<const char*>(from.data()), from.size() * sizeof(T),
           reinterpret_cast<char*>(to.data()));
  }
  /// The target is complete once `space` is fenced.
  template <class T>
  void download(const ExecutionSpace& space, const Vector<T>& from, Span<T> to) {
    if (!pays(to)) return to.copy_from(space, from);
    download(space, reinterpret_cast<const char*>(from.data()), to.size() * sizeof(T),
             reinterpret_cast<char*>(to.data()));
  }

 private:
  static constexpr std::size_t least_bytes = 1 << 18;

  template <class T>
  static bool pays(Span<T> array) {
    return !array.resident() && array.size() * sizeof(T) >= least_bytes && !is_pinned(array.data());
  }
  void reserve(const ExecutionSpace& space, std::size_t bytes);
  void upload(const ExecutionSpace& space, const char* from, std::size_t bytes, char* to);
  void download(const ExecutionSpace& space, const char* from, std::size_t bytes, char* to);

  Kokkos::View<char*, PinnedSpace> buffer_;
};

}  // namespace breccia
