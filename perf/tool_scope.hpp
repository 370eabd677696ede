#pragma once

#include <Kokkos_Core.hpp>

namespace breccia::perf {

/// Restores the Kokkos Tools callbacks at the end of the scope.
class ToolScope {
 public:
  ToolScope() = default;
  ToolScope(const ToolScope&) = delete;
  ToolScope& operator=(const ToolScope&) = delete;
  ~ToolScope() { Kokkos::Tools::Experimental::set_callbacks(saved_); }

 private:
  Kokkos::Tools::Experimental::EventSet saved_ = Kokkos::Tools::Experimental::get_callbacks();
};

}  // namespace breccia::perf
