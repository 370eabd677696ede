#include <omp.h>

#include <algorithm>
#include <breccia/core/host_threads.hpp>
#include <cstring>
#include <exception>
#include <vector>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace breccia {

namespace {

/// Calls `work(offset, bytes)` on shares of an array, and returns whether all calls gave true.
template <class Work>
bool in_shares(std::size_t bytes, const Work& work) {
  constexpr std::size_t share = 1 << 15;
  bool all = true;
#pragma omp parallel for num_threads(host_threads()) reduction(&& : all) if (bytes > 4 * share)
  for (std::size_t done = 0; done < bytes; done += share) all = work(done, std::min(share, bytes - done)) && all;
  return all;
}

}  // namespace

int host_threads() { return std::min(omp_get_max_threads(), 16); }

void copy_with_threads(const char* from, std::size_t bytes, char* to) {
  in_shares(bytes, [=](std::size_t first, std::size_t size) {
    return std::memcpy(to + first, from + first, size) != nullptr;
  });
}

void stream_with_threads(const char* from, std::size_t bytes, char* to) {
  in_shares(bytes, [=](std::size_t first, std::size_t size) {
    std::size_t done = first;
#if defined(__SSE2__)
    for (; done + sizeof(__m128i) <= first + size; done += sizeof(__m128i))
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
    _mm_sfence();
#endif
    return std::memcpy(to + done, from + done, first + size - done) != nullptr;
  });
}

bool equal_with_threads(const int* a, const int* b, std::size_t count) {
  return in_shares(count * sizeof(int), [=](std::size_t first, std::size_t size) {
    return std::memcmp(a + first / sizeof(int), b + first / sizeof(int), size) == 0;
  });
}

void for_each_with_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::exception_ptr> faults(count);
#pragma omp parallel for num_threads(host_threads()) schedule(dynamic)
  for (int i = 0; i < count; ++i) {
    try {
      work(i);
    } catch (...) {
      faults[i] = std::current_exception();
    }
  }
  for (const std::exception_ptr& fault : faults)
    if (fault) std::rethrow_exception(fault);
}

}  // namespace breccia
