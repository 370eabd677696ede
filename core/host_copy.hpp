#pragma once

#include <cstddef>

namespace breccia {

/// memcpy on OpenMP's threads, which a Kokkos built for a GPU need not have.
void copy_with_threads(const char* from, std::size_t bytes, char* to);

}  // namespace breccia
