// Times breccia's native call, its Tpetra adapters, and Belos with Ifpack2 or MueLu, in one run.
#include <Tpetra_Core.hpp>
#include <breccia/cli/program.hpp>
#include <breccia/examples/waterflood/lists.hpp>
#include <breccia/perf/kernels.hpp>
#include <breccia/perf/systems.hpp>
#include <breccia/perf/trilinos/set_up.hpp>

int main(int argc, char** argv) {
  using namespace breccia;
  std::string name, file, solvers, tolerances = "5e-3,1e-6";
  perf::Trial trial;
  cli::CommandLine command_line("breccia-perf-trilinos",
                                "Milliseconds per Newton system on one rank, as breccia-perf reports them.\n"
                                "ratio is to breccia's native call.");
  command_line.add_required("CASE", name, "A simulator's dump, or a waterflood, as for breccia-perf.");
  command_line.add_required("SET-UPS", file, "An XML file like perf/trilinos/set-ups.xml.");
  command_line.add("--solvers", "LIST", &solvers, "The set-ups to time. The default is all.");
  command_line.add("--tolerances", "LIST", &tolerances, "The default is 5e-3,1e-6.");
  command_line.add("--passes", "N", &trial.passes, "Each has a fresh solver. The default is 5.");

  return cli::run_program(argc, argv, command_line, [&] {
    const Tpetra::ScopeGuard tpetra(&argc, &argv);
    if (Tpetra::getDefaultComm()->getSize() > 1) fail("it runs on one rank, not ", Tpetra::getDefaultComm()->getSize());
    if (trial.passes < 1) fail("--passes is ", trial.passes, ", but must be at least 1");
    trial.entrants = perf::find_entrants("breccia");
    for (const perf::Entrant& entrant : perf::read_set_ups(file, solvers)) trial.entrants.push_back(entrant);
    const perf::Sequence sequence = perf::open_sequence(name, {});

    perf::Output output(false, "");
    trial.bandwidth = perf::time_streams(trial.passes, output);
    bool all_solved = true;
    Options options;
    for (const double tolerance : waterflood::positive_numbers(tolerances, "--tolerances")) {
      options.tolerance = tolerance;
      all_solved = perf::time_systems(sequence, trial, options, output) && all_solved;
    }
    output.finish();
    return all_solved;
  });
}
