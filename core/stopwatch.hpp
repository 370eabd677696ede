#pragma once

#include <Kokkos_Timer.hpp>
#include <breccia/core/backend.hpp>

namespace breccia {

/// Times the work on an execution space, fencing at each reading.
class Stopwatch {
 public:
  explicit Stopwatch(const ExecutionSpace& space) : space_(space) { lap(); }

  /// Seconds since construction or the last lap.
  double lap() {
    space_.fence();
    const double seconds = timer_.seconds();
    timer_.reset();
    return seconds;
  }

 private:
  ExecutionSpace space_;
  Kokkos::Timer timer_;
};

/// Names its scope for Kokkos Tools.
class Region {
 public:
  explicit Region(const char* label) { Kokkos::Profiling::pushRegion(label); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};

}  // namespace breccia
