#include <algorithm>
#include <breccia/core/stopwatch.hpp>
#include <breccia/perf/pass.hpp>
#include <cmath>

namespace breccia::perf {

namespace {

double norm(const ExecutionSpace& space, const Vector<double>& vector) {
  double squares = 0;
  Kokkos::parallel_reduce(
      "perf::check", Kokkos::RangePolicy<ExecutionSpace>(space, 0, vector.size()),
      KOKKOS_LAMBDA(std::int64_t i, double& sum) { sum += vector(i) * vector(i); }, squares);
  world()->all_reduce(Combine::sum, &squares, 1);
  return std::sqrt(squares);
}

// By a kernel that shares nothing with the solver's.
double relative_residual(const System& system, bool transposed) {
  const Pattern pattern = system.matrix.pattern();
  const ExecutionSpace& space = system.matrix.space();
  const Vector<double> values = system.matrix.values(), x = allocate<double>("perf::x", system.matrix.ghosted_size()),
                       defect = allocate<double>("perf::defect", system.rhs.size());
  Span<const double>(system.rhs).copy_to(space, defect);
  Span<const double>(system.x).copy_to(space, x);
  system.matrix.halo().update_ghosts(space, x.data(), system.matrix.block_size());
  const std::int64_t size = system.matrix.block_size();
  Kokkos::parallel_for(
      "perf::check", Kokkos::RangePolicy<ExecutionSpace>(space, 0, defect.size()), KOKKOS_LAMBDA(std::int64_t row) {
        for (int k = pattern.offsets(row / size); k < pattern.offsets(row / size + 1); ++k)
          for (int j = 0; j < size; ++j) {
            const double value = values((k * size + row % size) * size + j);
            const std::int64_t column = pattern.columns(k) * size + j;
            if (transposed) {
              Kokkos::atomic_add(&defect(column), -value * x(row));
            } else {
              defect(row) -= value * x(column);
            }
          }
      });
  const double left = norm(space, defect);
  return left == 0 ? 0 : left / norm(space, system.rhs);
}

template <class Work>
double timed(const char* label, const ExecutionSpace& space, const Work& work) {
  Stopwatch stopwatch(space);
  const Region region(label);
  work();
  return stopwatch.lap();
}

}  // namespace

Pass run_pass(const Sequence& sequence, const Entrant& entrant, const Options& options) {
  Pass pass;
  std::unique_ptr<Contender> contender, forward;
  const std::string simulator_failure = sequence.play([&](const System& system) {
    const ExecutionSpace& space = system.matrix.space();
    const bool first = pass.systems++ == 0;
    if (first) pass.first_seconds = timed("first", space, [&] { contender = entrant.make(system.matrix, options); });

    Stopwatch stopwatch(space);
    contender->load(system.rhs);
    const double upload_seconds = system.upload_seconds + stopwatch.lap();
    int iterations = 0;
    meet();
    take_traffic();
    const double update_seconds = timed(first ? "first" : "update", space, [&] { contender->update(); });
    const double solve_seconds =
        timed(first ? "first" : "solve", space, [&] { iterations = contender->solve(system.rhs, system.x); });
    const Traffic traffic = take_traffic();
    contender->unload(system.x);

    if (first) {
      pass.first_seconds += update_seconds + solve_seconds;
    } else {
      const auto include = [&](double& mean, double value) { mean += (value - mean) / (pass.systems - 1); };
      include(pass.mean_upload_seconds, upload_seconds);
      include(pass.mean_update_seconds, update_seconds);
      include(pass.mean_solve_seconds, solve_seconds);
      include(pass.mean_iterations, iterations);
      for (const auto count : {&Traffic::exchanges, &Traffic::messages, &Traffic::bytes, &Traffic::collectives})
        include(pass.mean_traffic.*count, traffic.*count);
    }
    pass.matrix_bytes = double(world()->sum(std::int64_t(stored_bytes(system.matrix))));
    pass.rebuilds = contender->rebuilds();

    const double residual = relative_residual(system, entrant.transposed);
    if (entrant.transposed) {  // a simulator goes on from the usual solution
      if (first) forward = find_entrants("breccia").front().make(system.matrix, options);
      forward->update();
      forward->solve(system.rhs, system.x);
    }
    pass.worst_residual = std::max(residual, pass.worst_residual);
    const bool solved = residual <= options.tolerance;
    if (!solved)
      pass.failure =
          text("system ", pass.systems - 1, " has a residual of ", residual, " after ", iterations, " iterations");
    return solved;
  });
  if (pass.failure.empty()) pass.failure = simulator_failure;
  if (pass.failure.empty() && pass.systems < 2) pass.failure = "there were fewer than two systems";
  return pass;
}

}  // namespace breccia::perf
