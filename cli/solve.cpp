#include <breccia/breccia.hpp>
#include <breccia/cli/progress.hpp>
#include <breccia/cli/report.hpp>
#include <breccia/cli/solution_paths.hpp>
#include <breccia/cli/solve.hpp>
#include <breccia/core/stopwatch.hpp>
#include <breccia/formats/matrix_market.hpp>
#include <breccia/formats/stored_system.hpp>

namespace breccia::cli {

namespace {

// A solver, with the pattern that it analysed.
struct Analysis {
  Analysis(const HostMatrix& host, const Options& options)
      : row_offsets(host.row_offsets),
        columns(host.columns),
        matrix(host.block_size, row_offsets, columns),
        solver(matrix, options) {}

  bool fits(const HostMatrix& host) const {
    return host.block_size == matrix.block_size() && host.row_offsets == row_offsets && host.columns == columns;
  }

  std::vector<int> row_offsets;
  std::vector<int> columns;
  BlockMatrix<double> matrix;
  Solver<double> solver;
};

std::vector<StoredSystem> list_systems(const SolveArguments& arguments) {
  std::optional<std::filesystem::path> rhs;
  if (!arguments.rhs.empty()) rhs = arguments.rhs;
  if (!std::filesystem::is_directory(arguments.input))
    return {system_in_files(arguments.input, rhs, arguments.block_size)};
  if (rhs)
    fail(arguments.input, " is a folder, whose systems bring their own right-hand sides; leave out ", arguments.rhs);
  return systems_in_folder(arguments.input, arguments.block_size);
}

void describe(const HostMatrix& matrix, Report& report) {
  report.set("rows", matrix.size());
  report.set("block_size", matrix.block_size);
  report.set("blocks", matrix.columns.size());
}

}  // namespace

bool solve(const SolveArguments& arguments) {
  const std::vector<StoredSystem> systems = list_systems(arguments);
  const std::vector<std::filesystem::path> solution_paths = prepare_solution_paths(arguments, systems);
  Report report(arguments.settings.json, ExecutionSpace::name());
  report.set("input", arguments.input);
  if (arguments.rhs.empty() && !std::filesystem::is_directory(arguments.input)) report.set("rhs", "A * ones");

  std::optional<Analysis> analysis;
  for (std::size_t i = 0; i < systems.size(); ++i) {
    const std::string which = text(systems[i].name, " (", i + 1, " of ", systems.size(), ')');
    std::optional<Progress> progress(std::in_place, "reading " + which);
    const HostSystem system = systems[i].read();
    if (i == 0) describe(system.matrix, report);

    progress.emplace("solving " + which);
    if (!analysis || !analysis->fits(system.matrix)) {
      analysis.emplace(system.matrix, arguments.settings.options);
      report.add_analysis(analysis->solver.analyse_seconds());
    }
    Stopwatch stopwatch(analysis->matrix.space());
    analysis->matrix.set_values(system.matrix.values);
    const double set_values_seconds = stopwatch.lap();
    analysis->solver.update();
    std::vector<double> x(system.rhs.size());
    const Result result = analysis->solver.solve(system.rhs, x);

    if (!solution_paths.empty()) {
      progress.emplace("writing " + solution_paths[i].string());
      write_vector(solution_paths[i], x);
    }
    progress.reset();
    report.add_system(systems[i].name, result, analysis->solver.options(), set_values_seconds);
  }
  return report.finish();
}

}  // namespace breccia::cli
