#pragma once

#include <Kokkos_Core.hpp>
#include <functional>

namespace breccia::test {

/// How many arrays Kokkos allocates during `work`.
inline int allocations_in(const std::function<void()>& work) {
  static int count = 0;
  count = 0;
  Kokkos::Tools::Experimental::set_allocate_data_callback([](auto, const char*, const void*, std::uint64_t bytes) {
    count += bytes > 0 ? 1 : 0;  // Kokkos 4 reports an empty scratch buffer at each launch of teams
  });
  work();
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  return count;
}

}  // namespace breccia::test
