// Times the batched solvers and their rival in one run.
#include <breccia/cli/program.hpp>
#include <breccia/core/config.hpp>
#include <breccia/core/stopwatch.hpp>
#include <breccia/perf/batched/reactors.hpp>
#include <breccia/perf/batched/rival.hpp>
#include <breccia/solvers/batched/krylov.hpp>
#include <breccia/solvers/batched/lu.hpp>

namespace breccia::perf {

namespace {

struct Arguments {
  std::vector<int> sizes{2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128};
  std::optional<int> count, reactors;
  int passes = 5, test_type = 7;
  bool single = false, dominant = false, row_major = false, json = false;
};

/// Numbers spread over (-1, 1), plus `shift` on the diagonals of n x n matrices.
template <class Scalar>
Vector<Scalar> random_values(std::int64_t size, int n, double shift) {
  Vector<Scalar> values = allocate<Scalar>("perf::values", size);
  const auto draw = KOKKOS_LAMBDA(std::int64_t i) {
    std::uint64_t bits = i + size;
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
    values(i) = Scalar(double(bits >> 11) * 0x1p-52 - 1 + (shift != 0 && i % (n * n) % (n + 1) == 0 ? shift : 0));
  };
  for_each("perf::random", ExecutionSpace(), size, draw);
  return values;
}

/// A row's |b - A x| / (|A| |x| + |b|), or infinity for a NaN. Systems that were found singular are left out.
template <class Scalar>
struct BackwardError {
  batched::Shape shape;
  const Scalar *matrices, *b, *x;
  const Status* status;

  KOKKOS_FUNCTION Single operator()(std::int64_t row) const {
    const std::int64_t n = shape.size, first = row / n * n;
    if (status != nullptr && status[row / n] == Status::singular_block) return {{0}};
    double residual = b[row], size = magnitude(b[row]);
    for (std::int64_t j = first; j < first + n; ++j) {
      const double entry =
          matrices[shape.layout == batched::Layout::row_major ? row * n + j - first : j * n + row - first];
      residual -= entry * x[j];
      size += magnitude(entry * x[j]);
    }
    return {{smaller(HUGE_VAL, magnitude(residual) / size)}};
  }
};

/// One batch, and the timing and checking of solvers on it.
template <class Scalar>
class Bench {
 public:
  Bench(const Arguments& arguments, int n)
      : shape(batched::checked({n, arguments.count.value_or(usual_count(n)),
                                arguments.row_major ? batched::Layout::row_major : batched::Layout::column_major})),
        matrices(random_values<Scalar>(shape.count * n * n, n, arguments.dominant ? n + 1 : 0)),
        b(random_values<Scalar>(shape.count * n, n, 0)),
        x(allocate<Scalar>("perf::x", b.size())),
        passes_(arguments.passes) {}

  /// Nanoseconds for each system, in the fastest pass. `prepare` is off the clock.
  double time(
      const std::function<void()>& work, const std::function<void()>& prepare = [] {}) const {
    double least = HUGE_VAL;
    fill(ExecutionSpace(), x, NAN);
    for (int pass = 0; pass <= passes_; ++pass) {
      prepare();
      Stopwatch stopwatch{ExecutionSpace()};
      work();
      if (pass > 0) least = std::min(least, stopwatch.lap());
    }
    return 1e9 * least / double(shape.count);
  }
  /// The worst of x's rows.
  double error(batched::Layout layout, const Status* status = nullptr) const {
    const BackwardError<Scalar> rows{{shape.size, shape.count, layout}, matrices.data(), b.data(), x.data(), status};
    return Reducer(ExecutionSpace(), serial_communicator()).run<Combine::max, 1>("perf::error", x.size(), rows)[0];
  }

  const batched::Shape shape;
  const Vector<Scalar> matrices, b, x;

 private:
  /// A million systems, or as many as fill 64 MB on a CPU and 2 GB on a GPU: more than the caches hold.
  static int usual_count(int n) {
    return int(std::min(1e6, (on_gpu ? 2e9 : 64e6) / sizeof(Scalar) / std::max(double(n) * n, 1.0)));
  }

  int passes_;
};

template <class Scalar>
bool time_size(const Arguments& arguments, int n, Output& output) {
  const Bench<Scalar> bench(arguments, n);
  const Vector<Scalar> copy = allocate<Scalar>("perf::copy", bench.matrices.size());
  const auto rival = make_rival(bench.shape, copy.data());
  const double rival_factor = bench.time([&] { rival->factor(); }, [&] { Kokkos::deep_copy(copy, bench.matrices); });
  const double rival_solve =
      bench.time([&] { rival->solve(bench.x.data()); }, [&] { Kokkos::deep_copy(bench.x, bench.b); });
  const double rival_error = bench.error(batched::Layout::column_major);

  batched::Lu<Scalar> lu(bench.shape);
  const double factor = bench.time([&] { lu.factor(bench.matrices); });
  const double solve = bench.time([&] { lu.solve(bench.b, bench.x); });
  double error = bench.error(bench.shape.layout, lu.status().data());
  const double fused = bench.time([&] { lu.factor_and_solve(bench.matrices, bench.b, bench.x); });
  error = std::max(error, bench.error(bench.shape.layout, lu.status().data()));
  // In float, a few in a million random matrices are singular to working precision.
  const int singular = int(lu.failures().count);
  bool solved = error < 1e4 * epsilon<Scalar> && singular <= 1 + bench.shape.count / 1000;

  Row row{{"n", n},
          {"systems", int(bench.shape.count)},
          {"factor", factor},
          {"solve", solve},
          {"fused", fused},
          {"rival_factor", rival_factor},
          {"rival_solve", rival_solve},
          {"speedup", (rival_factor + rival_solve) / (factor + solve)},
          {"fused_speedup", (rival_factor + rival_solve) / fused},
          {"singular", singular},
          {"error", error, 9},
          {"rival_error", rival_error}};
  if (arguments.dominant)
    for (const batched::Method method : {batched::Method::gmres, batched::Method::bicgstab}) {
      batched::KrylovOptions options;
      options.method = method;
      options.zero_guess = true;
      batched::Krylov<Scalar> krylov(bench.shape, options);
      row.push_back({method == batched::Method::gmres ? "gmres" : "bicgstab",
                     bench.time([&] { krylov.solve(bench.matrices, bench.b, bench.x); })});
      solved = solved && krylov.failures().count == 0;
    }
  output.add("systems", row);
  return solved;
}

bool run(const Arguments& arguments) {
  if (arguments.passes < 1) fail("--passes is ", arguments.passes, ", but must be at least 1");
  if (arguments.count.value_or(1) < 1) fail("--count is ", *arguments.count, ", but must be at least 1");
  Output output(arguments.json, "");
  output.add("setup", {{"backend", ExecutionSpace::name()},
                       {"threads", int(ExecutionSpace().concurrency())},
                       {"passes", arguments.passes},
                       {"rival", rival_name()}});
  bool solved = true;
  if (arguments.reactors) {
#if defined(BRECCIA_PERF_SUNDIALS)
    solved = time_reactors(*arguments.reactors, arguments.test_type, arguments.passes, output);
#else
    fail("--reactors needs a build with BRECCIA_SUNDIALS");
#endif
  } else {
    if (arguments.single && BRECCIA_FLOAT == 0) fail("--float needs a build with BRECCIA_FLOAT");
    using Narrow = std::conditional_t<BRECCIA_FLOAT != 0, float, double>;
    for (const int n : arguments.sizes)
      solved = (arguments.single ? time_size<Narrow> : time_size<double>)(arguments, n, output) && solved;
  }
  output.finish();
  return solved;
}

}  // namespace

}  // namespace breccia::perf

int main(int argc, char** argv) {
  using namespace breccia;
  perf::Arguments arguments;
  cli::CommandLine command_line(
      "breccia-perf-batched",
      "Nanoseconds for each system of a random batch, in the fastest pass, beside cuBLAS or OpenBLAS.\n"
      "The rival works in place, on a copy made off the clock. error is the worst row's backward error.");
  command_line.add("--sizes", "N...", &arguments.sizes, "The default is a range from 2 to 128.");
  command_line.add("--count", "N", &arguments.count, "Systems in a batch. The default overflows the caches.");
  command_line.add("--passes", "N", &arguments.passes, "The default is 5.");
  command_line.add("--float", "", &arguments.single, "Work in single precision.");
  command_line.add("--row-major", "", &arguments.row_major, "Give breccia row-major matrices.");
  command_line.add("--dominant", "", &arguments.dominant,
                   "Make the diagonals dominant, and time the Krylov methods too.");
  command_line.add("--reactors", "N", &arguments.reactors, "Time CVODE on this many Brusselator reactors instead.");
  command_line.add("--test-type", "0..7", &arguments.test_type, "Of the reactors. The default is 7.");
  command_line.add("--json", "", &arguments.json, "Print one JSON object in place of the tables.");
  return cli::run_program(argc, argv, command_line, [&] { return perf::run(arguments); });
}
