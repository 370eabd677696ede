#include <algorithm>
#include <breccia/precond/schedule.hpp>
#include <utility>

namespace breccia {

Schedule::Schedule(const ExecutionSpace& space, std::vector<int> stage_offsets)
    : stage_offsets_(std::move(stage_offsets)) {
  if (!teams_can_wait) return;
  std::vector<int> team_offsets;
  int widest = 0;
  for (int s = 0; s < stages(); ++s) {
    const int count = divide_up(stage_offsets_[s + 1] - stage_offsets_[s], team_rows);
    for (int t = 0; t < count; ++t) team_offsets.push_back(stage_offsets_[s] + t * team_rows);
    widest = std::max(widest, count);
  }
  // Enough teams to fetch the next stages' blocks in good time. More would only spin, and slow the
  // loads of those at work.
  constexpr int lookahead = 8;
  resident_teams_ =
      std::min({int(team_offsets.size()), lookahead * widest,
                std::max(2 * widest, space.concurrency() / (4 * team_rows)), space.concurrency() / team_rows});
  team_offsets.push_back(stage_offsets_.back());
  team_offsets_ = to_device(space, "team_offsets", team_offsets);
  next_ticket_ = filled(space, "next_ticket", 1, 0);
}

}  // namespace breccia
