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
