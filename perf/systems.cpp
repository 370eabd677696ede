#include <algorithm>
#include <breccia/cli/progress.hpp>
#include <breccia/perf/memory.hpp>
#include <breccia/perf/pass.hpp>
#include <breccia/perf/profile.hpp>
#include <breccia/perf/statistics.hpp>
#include <breccia/perf/systems.hpp>
#include <cmath>
#include <iostream>

namespace breccia::perf {

namespace {

// For each entrant its passes, which end with the first that fails.
std::vector<std::vector<Pass>> run_passes(const Sequence& sequence, const Trial& trial, const Options& options) {
  std::vector<std::vector<Pass>> passes(trial.entrants.size());
  for (int round = 1; round <= trial.passes; ++round)
    for (std::size_t i = 0; i < passes.size(); ++i) {
      if (round > 1 && !passes[i].back().failure.empty()) continue;
      const cli::Progress progress(text(sequence.name, ": ", trial.entrants[i].name, ", pass ", round));
      passes[i].push_back(run_pass(sequence, trial.entrants[i], options));
    }
  return passes;
}

Pass typical(const std::vector<Pass>& passes) {
  if (!passes.back().failure.empty()) return passes.back();
  Pass pass = median(passes, &Pass::mean_seconds);
  pass.first_seconds = median(passes, &Pass::first_seconds).first_seconds;
  return pass;
}

// NaN unless the pass succeeded.
double valid(const Pass& pass, double figure) { return pass.failure.empty() ? figure : std::nan(""); }

Row timing_fields(const std::vector<Pass>& passes, const Pass& baseline, double bandwidth) {
  const Pass pass = typical(passes);
  return {{"ms", valid(pass, 1e3 * pass.mean_seconds())},
          {"ratio", valid(pass, pass.mean_seconds() / valid(baseline, baseline.mean_seconds()))},
          {"floor_ms", valid(pass, 1e3 * (pass.mean_iterations + 2) * pass.matrix_bytes / bandwidth)},
          {"update_ms", valid(pass, 1e3 * pass.mean_update_seconds)},
          {"solve_ms", valid(pass, 1e3 * pass.mean_solve_seconds)},
          {"iterations", valid(pass, pass.mean_iterations)},
          {"systems", pass.systems},
          {"rebuilds", pass.rebuilds},
          {"first_ms", valid(pass, 1e3 * pass.first_seconds)},
          {"cold_ms", valid(pass, 1e3 * passes.front().first_seconds)},
          {"upload_ms", valid(pass, 1e3 * pass.mean_upload_seconds)},
          {"residual", pass.worst_residual, 9}};
}

/// For each system, on the rank that has most.
Row traffic_fields(const Traffic& own) {
  return {{"exchanges", world()->max(own.exchanges)},
          {"messages", world()->max(own.messages)},
          {"kilobytes", world()->max(own.bytes) / 1e3},
          {"collectives", world()->max(own.collectives)}};
}

Row memory_fields(const Footprint& footprint) {
  return {{"matrix_mb", footprint.matrix_bytes / 1e6},
          {"peak_mb", footprint.peak_bytes / 1e6},
          {"multiple", footprint.peak_bytes / footprint.matrix_bytes}};
}

Row profile_fields(const KernelTime& kernel, const Pass& pass) {
  const double systems = kernel.phase == "first" ? 1 : pass.systems - 1;
  const double phase_seconds = kernel.phase == "first"    ? pass.first_seconds
                               : kernel.phase == "update" ? pass.mean_update_seconds
                                                          : pass.mean_solve_seconds;
  return {{"phase", kernel.phase},
          {"ms", 1e3 * kernel.seconds / systems, 9},
          {"percent", std::round(1e3 * kernel.seconds / systems / phase_seconds) / 10},
          {"calls", kernel.calls / systems},
          {"us_per_call", 1e6 * kernel.seconds / kernel.calls},
          {"kernel", kernel.label}};
}

}  // namespace

bool time_systems(const Sequence& sequence, const Trial& trial, const Options& options, Output& output) {
  const auto add = [&](const char* table, const Entrant& entrant, const Row& fields) {
    Row row{{"case", sequence.name, 24}, {"tolerance", options.tolerance.value()}, {"solver", entrant.name, 9}};
    row.insert(row.end(), fields.begin(), fields.end());
    output.add(table, row);
  };

  const std::vector<std::vector<Pass>> passes = run_passes(sequence, trial, options);
  std::vector<Entrant> to_observe;
  bool all_solved = true;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const Entrant& entrant = trial.entrants[i];
    add("systems", entrant, timing_fields(passes[i], typical(passes.front()), trial.bandwidth));
    if (world()->size() > 1) add("traffic", entrant, traffic_fields(passes[i].back().mean_traffic));
    if (const std::string& failure = passes[i].back().failure; !failure.empty()) {
      std::cerr << sequence.name << ", " << entrant.name << ": " << failure << '\n';
      all_solved = false;
    } else if (entrant.observable) {
      to_observe.push_back(entrant);
    }
  }

  for (const Entrant& entrant : to_observe) {
    if (trial.memory) add("memory", entrant, memory_fields(measure_memory(sequence, entrant, options)));
    if (!trial.profile) continue;
    Pass pass;
    const std::vector<KernelTime> kernels = profile([&] { pass = run_pass(sequence, entrant, options); });
    for (const KernelTime& kernel : kernels) add("profile", entrant, profile_fields(kernel, pass));
  }
  return all_solved;
}

}  // namespace breccia::perf
