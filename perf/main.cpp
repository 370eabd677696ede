// Times breccia and its rivals in one run.
#include <algorithm>
#include <breccia/cli/program.hpp>
#include <breccia/core/config.hpp>
#include <breccia/examples/waterflood/lists.hpp>
#include <breccia/perf/kernels.hpp>
#include <breccia/perf/systems.hpp>
#include <breccia/perf/traffic.hpp>

namespace breccia::perf {

namespace {

struct Arguments {
  std::string cases;
  std::string solvers = usual_entrants();
  std::string tolerances;
  std::string json_path;
  Trial trial;
  waterflood::Scenario scenario;
  cli::Settings settings;
};

// The solver's options at each tolerance.
std::vector<Options> option_sets(const Arguments& arguments) {
  const Options& given = arguments.settings.options;
  if (given.tolerance && !arguments.tolerances.empty()) fail("give --tolerance or --tolerances, but not both");
  if (given.tolerance) return {given};
  std::vector<Options> sets;
  const std::string list = arguments.tolerances.empty() ? "5e-3,1e-6" : arguments.tolerances;
  for (const double tolerance : waterflood::positive_numbers(list, "--tolerances")) {
    sets.push_back(given);
    sets.back().tolerance = tolerance;
    sets.back().set("tolerance", sets.back().get("tolerance"));  // checks the range
  }
  return sets;
}

bool run(const Arguments& arguments) {
  Trial trial = arguments.trial;
  if (trial.passes < 1) fail("--passes is ", trial.passes, ", but must be at least 1");
  trial.entrants = find_entrants(arguments.solvers);
  const auto ours = [](const Entrant& entrant) { return entrant.observable; };
  if (world()->size() > 1 && !std::all_of(trial.entrants.begin(), trial.entrants.end(), ours))
    fail("on several ranks, --solvers takes only breccia, float and ilu0");
  const std::vector<Options> sets = option_sets(arguments);
  Output output(arguments.settings.json, world()->rank() == 0 ? arguments.json_path : "");

  // All cases are opened first, so that a misspelt one is reported before a long wait.
  bool kernels = false;
  std::vector<Sequence> sequences;
  for (const std::string& name : waterflood::split_at_commas(arguments.cases)) {
    if (name == "kernels") {
      kernels = true;
    } else {
      sequences.push_back(open_sequence(name, arguments.scenario));
    }
  }

  const int threads = ExecutionSpace().concurrency();
  output.add("setup", {{"breccia", BRECCIA_VERSION},
                       {"kokkos", text(KOKKOS_VERSION / 10000, '.', KOKKOS_VERSION / 100 % 100)},
                       {"backend", ExecutionSpace::name()},
                       {"ranks", world()->size()},
                       {"threads", threads},
                       {"passes", trial.passes}});
  trial.bandwidth = time_streams(trial.passes, output);
  if (kernels) time_products(waterflood::spe10_grid, trial.bandwidth, trial.passes, output);
  bool all_solved = true;
  for (const Sequence& sequence : sequences)
    for (const Options& options : sets) all_solved = time_systems(sequence, trial, options, output) && all_solved;
  output.finish();
  return all_solved;
}

}  // namespace

}  // namespace breccia::perf

int main(int argc, char** argv) {
  using namespace breccia;
  perf::Arguments arguments;
  cli::CommandLine command_line(
      "breccia-perf",
      "Milliseconds per Newton system: update and solve from x = 0, over all systems but the first, in the median "
      "pass.\nfirst_ms is the first system with its analysis, and cold_ms the same in the first pass. ratio is to "
      "the first solver.\nfloor_ms is the time to stream the matrix in double for the update, for each iteration and "
      "for the "
      "true residual.");
  command_line.add_required("CASES", arguments.cases,
                            "Separated by commas. Each is one of:\n"
                            "FOLDER           a simulator's dump\n"
                            "NXxNYxNZ         a waterflood on generated rock\n"
                            "FILE[:NXxNYxNZ]  a waterflood on an SPE10 rock file, or on a corner of it\n"
                            "kernels          block products on the SPE10 pattern");
  command_line.add("--solvers", "LIST", &arguments.solvers,
                   text("Any of ", perf::all_entrants(), ". The default is ", arguments.solvers,
                        ".\nc is breccia's C API on host arrays, transfers included, and c-pinned pins them."
                        "\nfloat is Solver<float>, and transposed solves with the transpose."
                        "\nilu0 is breccia's ILU0 in natural order under BiCGStab, and cusparse is cuSPARSE's.\n"
                        "opm is OPM's CPR with quasi-IMPES weights, opm-sums takes them from column sums,\nand "
                        "opm-plain also leaves coarse corrections unscaled."));
  command_line.add("--tolerances", "LIST", &arguments.tolerances, "The default is 5e-3,1e-6.");
  command_line.add("--passes", "N", &arguments.trial.passes, "Each has a fresh solver. The default is 5.");
  command_line.add("--memory", "", &arguments.trial.memory, "Count breccia's peak memory, in one more pass.");
  command_line.add("--profile", "", &arguments.trial.profile, "Time each of breccia's kernels, in one more pass.");
  command_line.add("-o,--output", "FILE.json", &arguments.json_path, "Write the JSON object to a file as well.");
  arguments.scenario.add_flags(command_line);
  command_line.add_settings(arguments.settings);
  return cli::run_program(argc, argv, command_line, [&] { return perf::run(arguments); });
}
