#include <omp.h>

#include <algorithm>
#include <breccia/core/host_threads.hpp>
#include <cstring>
#include <exception>
#include <vector>

namespace breccia {

void copy_with_threads(const char* from, std::size_t bytes, char* to) {
  constexpr std::size_t share = 1 << 16;
  constexpr int most_threads = 8;  // which outrun a GPU's link
#pragma omp parallel for num_threads(std::min(omp_get_max_threads(), most_threads))
  for (std::size_t done = 0; done < bytes; done += share)
    std::memcpy(to + done, from + done, std::min(share, bytes - done));
}

void for_each_with_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::exception_ptr> faults(count);
#pragma omp parallel for schedule(dynamic)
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
