#include <breccia/core/backend.hpp>
#include <breccia/core/error.hpp>
#include <breccia/core/pinning.hpp>
#include <new>

namespace breccia {

#if defined(KOKKOS_ENABLE_CUDA)

namespace {

void check(cudaError_t code) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // or Kokkos would find it after its next launch
  if (code == cudaErrorMemoryAllocation) throw std::bad_alloc();
  fail("CUDA graph: ", cudaGetErrorString(code));
}

// The default stream cannot be captured, so each host thread records on a stream of its own.
const ExecutionSpace& recording_space() {
  thread_local const ExecutionSpace* const space = [] {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    const auto* instance = new ExecutionSpace(stream);
    Kokkos::push_finalize_hook([instance, stream] {
      delete instance;
      cudaStreamDestroy(stream);
    });
    return instance;
  }();
  return *space;
}

}  // namespace

struct Replay::Recording {
  cudaGraphExec_t graph = nullptr;
  ~Recording() {
    if (graph != nullptr) cudaGraphExecDestroy(graph);
  }
};

void Replay::run(const ExecutionSpace& space, const Work& work) {
  // The first run is a plain one, since Kokkos prepares a kernel at its first launch with calls
  // that cannot be captured. Kokkos Tools need every launch, and fence after it.
  if (!recording_ || Kokkos::Profiling::profileLibraryLoaded()) {
    recording_ = std::make_shared<Recording>();
    work(space);
    return;
  }
  if (recording_->graph == nullptr) {
    const ExecutionSpace& recorder = recording_space();
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(recorder.cuda_stream(), cudaStreamCaptureModeRelaxed));
    work(recorder);
    check(cudaStreamEndCapture(recorder.cuda_stream(), &graph));
    const cudaError_t code = cudaGraphInstantiateWithFlags(&recording_->graph, graph, 0);
    cudaGraphDestroy(graph);
    check(code);
  }
  check(cudaGraphLaunch(recording_->graph, space.cuda_stream()));
}

#else

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it has state on CUDA
void Replay::run(const ExecutionSpace& space, const Work& work) { work(space); }

#endif

int gpu_count() {
  int count = 0;  // NOLINT(misc-const-correctness)
#if defined(KOKKOS_ENABLE_CUDA)
  if (cudaGetDeviceCount(&count) != cudaSuccess) return 0;
#elif defined(KOKKOS_ENABLE_HIP)
  if (hipGetDeviceCount(&count) != hipSuccess) return 0;
#endif
  return count;
}

#if defined(KOKKOS_ENABLE_CUDA)
void pin(const void* address, std::size_t bytes) {
  if (bytes > 0 && cudaHostRegister(const_cast<void*>(address), bytes, cudaHostRegisterDefault) != cudaSuccess)
    fail("cannot pin ", bytes, " bytes: ", cudaGetErrorString(cudaGetLastError()));
}
void unpin(const void* address) {
  if (is_pinned(address) && cudaHostUnregister(const_cast<void*>(address)) != cudaSuccess)
    fail("cannot unpin: ", cudaGetErrorString(cudaGetLastError()));
}
#elif defined(KOKKOS_ENABLE_HIP)
void pin(const void* address, std::size_t bytes) {
  if (bytes > 0 && hipHostRegister(const_cast<void*>(address), bytes, hipHostRegisterDefault) != hipSuccess)
    fail("cannot pin ", bytes, " bytes: ", hipGetErrorString(hipGetLastError()));
}
void unpin(const void* address) {
  if (is_pinned(address) && hipHostUnregister(const_cast<void*>(address)) != hipSuccess)
    fail("cannot unpin: ", hipGetErrorString(hipGetLastError()));
}
#else
void pin(const void* /*address*/, std::size_t /*bytes*/) {}
void unpin(const void* /*address*/) {}
#endif

bool is_pinned([[maybe_unused]] const void* address) {
#if defined(KOKKOS_ENABLE_CUDA)
  cudaPointerAttributes attributes{};
  return cudaPointerGetAttributes(&attributes, address) == cudaSuccess && attributes.type != cudaMemoryTypeUnregistered;
#elif defined(KOKKOS_ENABLE_HIP)
  hipPointerAttribute_t attributes{};
  const bool known = hipPointerGetAttributes(&attributes, address) == hipSuccess && attributes.devicePointer != nullptr;
  static_cast<void>(hipGetLastError());  // older versions fail for ordinary memory
  return known;
#else
  return false;
#endif
}

}  // namespace breccia
