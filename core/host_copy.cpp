#include <omp.h>

#include <algorithm>
#include <breccia/core/host_copy.hpp>
#include <cstring>

namespace breccia {

void copy_with_threads(const char* from, std::size_t bytes, char* to) {
  constexpr std::size_t share = 1 << 16;
  constexpr int most_threads = 8;  // which outrun a GPU's link
#pragma omp parallel for num_threads(std::min(omp_get_max_threads(), most_threads))
  for (std::size_t done = 0; done < bytes; done += share)
    std::memcpy(to + done, from + done, std::min(share, bytes - done));
}

}  // namespace breccia
