#include <unistd.h>

#include <breccia/examples/waterflood/lists.hpp>
#include <breccia/examples/waterflood/scenario.hpp>
#include <cmath>

namespace breccia::waterflood {

namespace {

// Linux grants more memory than it has, and kills the process that uses it. A GPU refuses instead.
void check_host_memory(const Grid& grid) {
  const double bytes_per_cell = on_gpu ? 150 : 1200;
  const double needed = bytes_per_cell * grid.cells() / 1e9;
  const double installed = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE)) / 1e9;
  if (needed > installed)
    fail("a grid of ", grid.name(), " needs about ", std::ceil(needed), " GB of memory, and this machine has ",
         std::floor(installed));
}

}  // namespace

void Scenario::add_flags(cli::CommandLine& command_line) {
  command_line.add("--seed", "N", &geology.seed, "Chooses the generated rock field. The default is 1.");
  command_line.add("--anisotropy", "RATIO", &geology.anisotropy,
                   "The generated rock's vertical permeability over its horizontal one. The default is 0.1.");
  command_line.add("--days", "LIST", &days, "The length of each time step. The default is 0.1,0.5,1,2,4,8,16.");
}

Rock Scenario::rock(const Grid& grid) const {
  if (!rock_file.empty()) return read_rock(rock_file, grid);
  grid.validate();
  check_host_memory(grid);
  return generate_rock(grid, geology);
}

Schedule Scenario::schedule() const { return days.empty() ? Schedule() : Schedule{positive_numbers(days, "--days")}; }

}  // namespace breccia::waterflood
