// Host work on OpenMP's threads, which a Kokkos built for a GPU need not have.
#pragma once

#include <cstddef>
#include <functional>

namespace breccia {

/// How many threads the calls below use: at most 16, which outrun a GPU's link and a file's reader.
int host_threads();

void copy_with_threads(const char* from, std::size_t bytes, char* to);
/// The same, past the caches: a GPU reads lines that a core holds at half speed. `to` is aligned to 16 bytes.
void stream_with_threads(const char* from, std::size_t bytes, char* to);
bool equal_with_threads(const int* a, const int* b, std::size_t count);

/// Calls `work(i)` for each i in [0, count). If some throw, the exception of the lowest passes on.
void for_each_with_threads(int count, const std::function<void(int)>& work);

}  // namespace breccia
