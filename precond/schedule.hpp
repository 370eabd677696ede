// Sweeps over rows that depend on earlier rows.
//
// On a CPU, and on GPUs in general, a sweep is a kernel for each stage. Where teams can wait, it is
// one kernel, in which a row spins until the values it needs have been published. That cannot
// deadlock: teams take their work in ticket order and hold rows of one stage only, so whatever a
// team waits for belongs to a team that is already running.
#pragma once

#include <breccia/core/parallel.hpp>
#include <cstring>
#include <vector>

namespace breccia {

/// Marks a value that has not been published yet: a NaN that `publish` never stores.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real pending() {
  Real value;
  const std::uint64_t ones = ~std::uint64_t(0);
  memcpy(&value, &ones, sizeof value);
  return value;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_pending(Real value) {
  std::conditional_t<sizeof value == 4, std::int32_t, std::int64_t> bits = 0;
  memcpy(&bits, &value, sizeof value);
  return teams_can_wait && bits == -1;
}

/// Reads a value that another row of this sweep publishes. Each value is its own flag, so no
/// fence is needed.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real peek(const Real* address) {
  return *static_cast<std::conditional_t<teams_can_wait, const volatile Real*, const Real*>>(address);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void publish(Real* address, Real value) {
  *static_cast<std::conditional_t<teams_can_wait, volatile Real*, Real*>>(address) = is_pending(value) ? -value : value;
}

enum class Direction { forward, backward };

class Schedule {
 public:
  /// Rows in a team, where teams wait.
  static constexpr int team_rows = 128;

  /// One host thread takes the rows in order.
  explicit Schedule(int rows = 0) : stage_offsets_{0, rows}, sequential_(true) {}
  /// Stage s holds the positions [stage_offsets[s], stage_offsets[s + 1]).
  Schedule(const ExecutionSpace& space, std::vector<int> stage_offsets);

  int stages() const { return int(stage_offsets_.size()) - 1; }

  /// Calls `body(position)` for every row. Results of earlier stages (later ones, going backward)
  /// must be read through `peek` until they are not pending.
  template <Direction Way, class Body>
  void sweep(const char* label, const ExecutionSpace& space, const Body& body) const;

 private:
  std::vector<int> stage_offsets_;
  bool sequential_ = false;
  Indices team_offsets_;
  Indices next_ticket_;
  int resident_teams_ = 0;
};

namespace detail {

template <Direction Way, class Body>
struct WaitingSweep {
  const int* team_offsets;
  int tickets;
  int* next_ticket;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    for (;;) {
      int ticket = team.team_rank() == 0 ? Kokkos::atomic_fetch_add(next_ticket, 1) : 0;
      team.team_broadcast(ticket, 0);
      if (ticket >= tickets) {
        // Each team draws one blank; the last of them resets the counter for the next sweep.
        if (ticket == tickets + team.league_size() - 1 && team.team_rank() == 0) *next_ticket = 0;
        return;
      }
      const int part = Way == Direction::forward ? ticket : tickets - 1 - ticket;
      if (team.team_rank() < team_offsets[part + 1] - team_offsets[part]) body(team_offsets[part] + team.team_rank());
    }
  }
};

template <Direction Way, class Body>
struct Run {
  int first;
  int count;
  Body body;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i) const {
    body(first + (Way == Direction::forward ? i : count - 1 - i));
  }
};

}  // namespace detail

template <Direction Way, class Body>
void Schedule::sweep(const char* label, const ExecutionSpace& space, const Body& body) const {
  if constexpr (teams_can_wait) {
    Kokkos::parallel_for(label, teams<team_rows>(space, resident_teams_),
                         detail::WaitingSweep<Way, Body>{team_offsets_.data(), int(team_offsets_.size()) - 1,
                                                         next_ticket_.data(), body});
  } else {
    for (int step = 0; step < stages(); ++step) {
      const int stage = Way == Direction::forward ? step : stages() - 1 - step;
      const int count = stage_offsets_[stage + 1] - stage_offsets_[stage];
      for_each(label, space, count, detail::Run<Way, Body>{stage_offsets_[stage], count, body}, sequential_ ? 0 : 16);
    }
  }
}

}  // namespace breccia
