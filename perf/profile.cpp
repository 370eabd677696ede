#include <algorithm>
#include <breccia/perf/profile.hpp>
#include <breccia/perf/tool_scope.hpp>
#include <chrono>
#include <map>
#include <tuple>

namespace breccia::perf {

namespace {

using Clock = std::chrono::steady_clock;

// Callbacks carry no context, so their state is global.
struct Recording {
  std::map<std::pair<std::string, std::string>, KernelTime> totals;
  std::vector<KernelTime*> open;  // null for a kernel outside any region
  Clock::time_point last_event;
} recording;

void charge_innermost() {
  Kokkos::fence();
  if (!recording.open.empty() && recording.open.back() != nullptr)
    recording.open.back()->seconds += std::chrono::duration<double>(Clock::now() - recording.last_event).count();
}

void enter(const char* name, bool region) {
  charge_innermost();
  const bool outermost = recording.open.empty();
  KernelTime* total = nullptr;
  if (outermost ? region : recording.open.front() != nullptr) {
    const std::string phase = outermost ? name : recording.open.front()->phase, label = outermost ? "(other)" : name;
    total = &recording.totals.try_emplace({phase, label}, KernelTime{phase, label}).first->second;
    ++total->calls;
  }
  recording.open.push_back(total);
  recording.last_event = Clock::now();
}

void leave() {
  charge_innermost();
  recording.open.pop_back();
  recording.last_event = Clock::now();
}

}  // namespace

std::vector<KernelTime> profile(const std::function<void()>& work) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto begin_kernel = [](const char* label, std::uint32_t, std::uint64_t*) { enter(label, false); };
  const auto end_kernel = [](std::uint64_t) { leave(); };
  const ToolScope scope;
  tools::set_begin_parallel_for_callback(begin_kernel);
  tools::set_begin_parallel_reduce_callback(begin_kernel);
  tools::set_begin_parallel_scan_callback(begin_kernel);
  tools::set_end_parallel_for_callback(end_kernel);
  tools::set_end_parallel_reduce_callback(end_kernel);
  tools::set_end_parallel_scan_callback(end_kernel);
  tools::set_push_region_callback([](const char* label) { enter(label, true); });
  tools::set_pop_region_callback(leave);
  recording = {};
  work();

  std::vector<KernelTime> times;
  times.reserve(recording.totals.size());
  for (const auto& entry : recording.totals) times.push_back(entry.second);
  std::sort(times.begin(), times.end(), [](const KernelTime& a, const KernelTime& b) {
    return std::tie(a.phase, b.seconds) < std::tie(b.phase, a.seconds);
  });
  return times;
}

}  // namespace breccia::perf
