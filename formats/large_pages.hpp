// Touching fresh memory in pages of 4 kB takes longer than filling it, so large arrays ask for large pages.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace breccia {

/// A hint about host memory that has not been touched yet.
inline void prefer_large_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
  constexpr std::size_t page = std::size_t(1) << 21;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % page;
  if (bytes >= skipped + page)
    madvise(static_cast<char*>(data) + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
#endif
}

template <class T>
void reserve_large(std::vector<T>& vector, std::size_t size) {
  vector.reserve(size);
  prefer_large_pages(vector.data(), size * sizeof(T));
}

template <class T>
void resize_large(std::vector<T>& vector, std::size_t size) {
  reserve_large(vector, size);
  vector.resize(size);
}

}  // namespace breccia
