// A reservoir simulator with breccia in its Newton loop.
#include <breccia/breccia.hpp>
#include <breccia/cli/launch.hpp>
#include <breccia/cli/program.hpp>
#include <breccia/cli/progress.hpp>
#include <breccia/cli/report.hpp>
#include <breccia/examples/waterflood/scenario.hpp>
#include <iostream>
#include <utility>

namespace breccia::waterflood {

namespace {

constexpr Grid default_grid{60, 110, 9};

Grid chosen_grid(const std::vector<int>& extents, const Scenario& scenario) {
  if (extents.empty()) return scenario.rock_file.empty() ? default_grid : spe10_grid;
  if (extents.size() != 3) fail("--grid takes three numbers, NX NY NZ, but was given ", extents.size());
  return {extents[0], extents[1], extents[2]};
}

bool simulate(const Scenario& scenario, const Grid& grid, const cli::Settings& settings) {
  const Schedule schedule = scenario.schedule();
  const WellPlan plan = scenario.well_plan();
  const auto& ranks = cli::launch().world;
  Model model(scenario.rock(grid, *ranks), plan, ranks);
  Solver<double> solver(model.jacobian(), settings.options);

  cli::Report report(settings, ExecutionSpace::name(), ranks->size());
  report.set("rock", scenario.rock_file.empty() ? text("generated, seed ", scenario.geology.seed) : scenario.rock_file);
  report.set("grid", grid.name());
  report.set("cells", model.jacobian().halo().global_rows());
  report.set("wells", scenario.wells);

  double later_seconds = 0;  // the first system also builds the hierarchy, and is left out of the mean
  bool first = true;
  const History history = run_flood(model, schedule, [&](const Position& position, const Vector<double>& x) {
    const std::string name = text("step ", position.time_step, ".", position.newton_step);
    const Result result = [&] {
      const cli::Progress progress("solving " + name);
      if (plan.control == WellControl::rate_operator) solver.set_wells(model.wells());
      solver.update();
      return solver.solve(model.residual(), x);
    }();
    report.add_system(name, result, solver.options());
    if (!std::exchange(first, false))
      later_seconds += result.upload_seconds + result.update_seconds + result.solve_seconds;
    return result.status == Status::converged;
  });

  report.add_solver(solver.metrics(), solver.hierarchy());
  if (history.systems > 1) report.set("ms_per_system", 1e3 * later_seconds / (history.systems - 1));
  report.set("rebuilds", solver.rebuilds());
  report.set("oil_produced_m3", history.net_produced[oil]);
  if (!history.failure.empty()) {
    report.set("failure", history.failure);
    std::cerr << "breccia-waterflood: " << history.failure << '\n';
  }
  return report.finish() && history.failure.empty();
}

}  // namespace

}  // namespace breccia::waterflood

int main(int argc, char** argv) {
  using namespace breccia;
  waterflood::Scenario scenario;
  std::vector<int> extents;
  cli::Settings settings;

  cli::CommandLine command_line("breccia-waterflood", "Floods an oil reservoir with water, fully implicitly.");
  command_line.add("--rock", "FILE", &scenario.rock_file,
                   "The SPE10 field: kx, kz and porosity as raw float32. Without it, a channelled field is generated.");
  command_line.add("--grid", "NX NY NZ", &extents,
                   "The cells along each axis. The default is 60 110 9, or with --rock the whole 60 220 85.");
  command_line.add("--wells", "KIND", &scenario.wells,
                   "fixed (the default) has no well unknowns. operator and assembled put every well on rate control, "
                   "and give the solver the wells apart or within the matrix.");
  command_line.add("--spacing", "NX NY", &scenario.spacing, "The columns of one five-spot. The default is 60 220.");
  scenario.add_flags(command_line);
  command_line.add_settings(settings);
  return cli::run_program(argc, argv, command_line, [&] {
    return waterflood::simulate(scenario, waterflood::chosen_grid(extents, scenario), settings);
  });
}
