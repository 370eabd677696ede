// The instructions that kernels need and Kokkos 3 has no names for. Not part of the API.
#pragma once

#include <breccia/core/backend.hpp>
#include <cstdint>

namespace breccia::detail {

KOKKOS_FORCEINLINE_FUNCTION int count_bits(std::uint64_t bits) {
#if defined(__CUDA_ARCH__)
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

// A load and a store of what will not be used again soon, and so should be first to leave the cache.

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T* address) {
#if defined(__CUDA_ARCH__)
  return __ldcs(address);
#else
  return *address;
#endif
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_once(T* address, T value) {
#if defined(__CUDA_ARCH__)
  __stcs(address, value);
#else
  *address = value;
#endif
}

}  // namespace breccia::detail
