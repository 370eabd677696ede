#include <unistd.h>

#include <breccia/cli/launch.hpp>
#include <breccia/examples/waterflood/lists.hpp>
#include <breccia/examples/waterflood/scenario.hpp>
#include <cmath>

namespace breccia::waterflood {

namespace {

// Linux grants more memory than it has, and kills the process that uses it. A GPU refuses instead.
void check_host_memory(const Tile& tile) {
  const double bytes_per_cell = on_gpu ? 150 : 1200;
  const double needed = bytes_per_cell * tile.owned() * cli::launch().node_ranks / 1e9;
  const double installed = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE)) / 1e9;
  if (needed > installed)
    fail("a grid of ", tile.grid().name(), " needs about ", std::ceil(needed), " GB of memory, and this machine has ",
         std::floor(installed));
}

}  // namespace

void Scenario::add_flags(cli::CommandLine& command_line) {
  command_line.add("--seed", "N", &geology.seed, "Chooses the generated rock field. The default is 1.");
  command_line.add("--anisotropy", "RATIO", &geology.anisotropy,
                   "The generated rock's vertical permeability over its horizontal one. The default is 0.1.");
  command_line.add("--days", "LIST", &days, "The length of each time step. The default is 0.1,0.5,1,2,4,8,16.");
}

Rock Scenario::rock(const Grid& grid, const Communicator& ranks) const {
  std::optional<Rock> own;
  ranks.together([&] {
    const Tile tile(grid, ranks.rank(), ranks.size());
    if (rock_file.empty()) check_host_memory(tile);
    own = rock_file.empty() ? generate_rock(tile, geology) : read_rock(rock_file, tile);
  });
  return std::move(*own);
}

WellPlan Scenario::well_plan() const {
  WellPlan plan;
  if (wells == "operator") {
    plan.control = WellControl::rate_operator;
  } else if (wells == "assembled") {
    plan.control = WellControl::rate_assembled;
  } else if (wells != "fixed") {
    fail("--wells is '", wells, "', but must be one of fixed, operator, assembled");
  }
  if (spacing.empty()) return plan;
  const auto fits = [](int columns) { return columns >= 4 && columns <= 10000; };
  if (spacing.size() != 2 || !fits(spacing[0]) || !fits(spacing[1]))
    fail("--spacing takes two numbers, NX NY, from 4 to 10000");
  plan.spacing = {spacing[0], spacing[1]};
  return plan;
}

Schedule Scenario::schedule() const { return days.empty() ? Schedule() : Schedule{positive_numbers(days, "--days")}; }

}  // namespace breccia::waterflood
