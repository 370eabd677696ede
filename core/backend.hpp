// The one header that knows Kokkos versions and back ends.
#pragma once

#include <Kokkos_Core.hpp>
#include <functional>
#include <memory>
#include <type_traits>

namespace breccia {

using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

/// Whether kernels run on a GPU. Schedules and layouts depend on it; arithmetic does not.
inline constexpr bool on_gpu = !std::is_same_v<ExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

// PinnedSpace is host memory that kernels can write. `teams_can_wait` says that a team that has
// started keeps running while another spins on its result, which only CUDA is known to promise.
#if defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
inline constexpr bool teams_can_wait = true;
#else
#if !defined(KOKKOS_ENABLE_HIP)
using PinnedSpace = Kokkos::HostSpace;
#elif KOKKOS_VERSION < 40000
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HIPHostPinnedSpace;
#endif
inline constexpr bool teams_can_wait = false;
#endif

// Unrolls a loop of constant length, so that the small arrays it indexes stay in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define BRECCIA_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define BRECCIA_UNROLL
#else
#define BRECCIA_UNROLL _Pragma("GCC unroll 36")
#endif

// Says that the iterations of the next host loop are independent, so that it can be vectorised.
#if defined(KOKKOS_ENABLE_OPENMP) && !defined(__CUDACC__) && !defined(__clang__)
#define BRECCIA_SIMD _Pragma("omp simd")
#else
#define BRECCIA_SIMD
#endif

// The vector types of GCC and Clang, which suit any CPU's instruction set, are not for device code.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
inline constexpr bool has_vector_types = false;
#else
#define BRECCIA_VECTOR_TYPES
inline constexpr bool has_vector_types = true;
#endif

/// The size of the CPU's widest vector register, in bytes.
#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

/// How many consecutive threads of a team can exchange values without a barrier.
inline constexpr int warp_threads = on_gpu ? 32 : 1;

/// `value` as thread `lane` of the caller's group of `Width` has it. The whole warp must call.
template <int Width, class T>
KOKKOS_FORCEINLINE_FUNCTION T from_lane(T value, [[maybe_unused]] int lane) {
  static_assert(Width <= warp_threads);
#if defined(__CUDA_ARCH__)
  if constexpr (Width > 1) value = __shfl_sync(~0U, value, lane, Width);
#elif defined(__HIP_DEVICE_COMPILE__)
  if constexpr (Width > 1) value = __shfl(value, lane, Width);
#endif
  return value;
}

/// The largest `value` in the caller's group of `Width` threads. The whole warp must call.
template <int Width>
KOKKOS_FORCEINLINE_FUNCTION unsigned largest_of_lanes(unsigned value) {
  static_assert(Width <= warp_threads);
#if defined(__CUDA_ARCH__)
#if __CUDA_ARCH__ >= 800
  if constexpr (Width == 32)
    value = __reduce_max_sync(~0U, value);
  else
#endif
    for (int step = Width / 2; step > 0; step /= 2) value = ::max(value, __shfl_xor_sync(~0U, value, step));
#elif defined(__HIP_DEVICE_COMPILE__)
  for (int step = Width / 2; step > 0; step /= 2) value = ::max(value, __shfl_xor(value, step));
#endif
  return value;
}

/// Whether `condition` holds for some thread of the caller's warp. The whole warp must call.
KOKKOS_FORCEINLINE_FUNCTION bool any_lane(bool condition) {
#if defined(__CUDA_ARCH__)
  return __any_sync(~0U, condition);
#else
  return largest_of_lanes<warp_threads>(condition ? 1 : 0) != 0;
#endif
}

/// How far ahead of a stream a CPU core must ask to reach its bandwidth, in bytes. Its own
/// prefetcher keeps too few lines in flight.
inline constexpr int stream_distance = 6144;

/// Has a CPU start to load `Count` values from `distance` bytes past `address`. They need not exist.
template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const T* address,
                                          [[maybe_unused]] int distance = stream_distance) {
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP)
  BRECCIA_UNROLL
  for (int offset = 0; offset < Count * int(sizeof(T)); offset += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(address) + distance + offset);
#endif
}

/// The same for exactly these values, wherever they start in a cache line.
template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_at(const T* address) {
  prefetch<Count>(address, 0);
  prefetch<1>(address + Count - 1, 0);
}

/// The GPUs that this process can see. Kokkos need not have started.
int gpu_count();
/// Whether a GPU can copy this host memory directly.
bool is_pinned(const void* address);

/// A fixed sequence of kernels that is launched again and again. On CUDA it becomes a graph.
class Replay {
 public:
  using Work = std::function<void(const ExecutionSpace&)>;

  /// Orders `work` on `space`. It must launch the same kernels with the same arguments at every
  /// call, on the instance it is given, and neither allocate nor fence.
  void run(const ExecutionSpace& space, const Work& work);

 private:
  struct Recording;
  std::shared_ptr<Recording> recording_;
};

}  // namespace breccia
