#include <algorithm>
#include <breccia/perf/memory.hpp>
#include <breccia/perf/pass.hpp>
#include <breccia/perf/tool_scope.hpp>
#include <string_view>
#include <unordered_map>

namespace breccia::perf {

namespace {

// Callbacks carry no context, so their state is global.
struct Ledger {
  std::unordered_map<const void*, std::uint64_t> live;
  std::uint64_t bytes = 0;
  std::uint64_t peak = 0;
} ledger;

void allocated(Kokkos::Tools::SpaceHandle space, const char* /*label*/, const void* address, std::uint64_t bytes) {
  if (std::string_view(space.name) != MemorySpace::name()) return;
  ledger.live[address] = bytes;
  ledger.bytes += bytes;
  ledger.peak = std::max(ledger.peak, ledger.bytes);
}

void freed(Kokkos::Tools::SpaceHandle /*space*/, const char* /*label*/, const void* address, std::uint64_t /*bytes*/) {
  if (const auto entry = ledger.live.extract(address)) ledger.bytes -= entry.mapped();
}

}  // namespace

Footprint measure_memory(const Sequence& sequence, const Entrant& entrant, const Options& options) {
  Footprint footprint;
  // A simulator has made all of its Views by the time that it constructs the solver.
  const auto make_counted = [&](const BlockMatrix<double>& matrix, const Options& chosen) {
    footprint.matrix_bytes = stored_bytes(matrix);
    footprint.peak_bytes = footprint.matrix_bytes + sizeof(int) * matrix.diagonal_entries().size();
    Kokkos::Tools::Experimental::set_allocate_data_callback(allocated);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(freed);
    return entrant.make(matrix, chosen);
  };
  const ToolScope scope;
  ledger = {};
  run_pass(sequence, {entrant.name, make_counted}, options);
  footprint.peak_bytes += ledger.peak;
  return footprint;
}

}  // namespace breccia::perf
