#pragma once

#include <breccia/cli/command_line.hpp>
#include <breccia/examples/waterflood/flood.hpp>
#include <breccia/examples/waterflood/rock.hpp>
#include <string>

namespace breccia::waterflood {

/// A flood as the command line describes it.
struct Scenario {
  std::string rock_file;  ///< If empty, the rock is generated.
  Geology geology;
  std::string days;  ///< The time steps, separated by commas. If empty, those of Schedule.
  std::string wells = "fixed";
  std::vector<int> spacing = {};  ///< If empty, SPE10's.

  /// Adds --seed, --anisotropy and --days.
  void add_flags(cli::CommandLine& command_line);

  /// Collective. This rank's tile. Throws, before any long work, if the flood cannot fit in the machine's memory.
  Rock rock(const Grid& grid, const Communicator& ranks = *serial_communicator()) const;
  /// Throws for bad `wells` or `spacing`.
  WellPlan well_plan() const;
  Schedule schedule() const;
};

}  // namespace breccia::waterflood
