#include <breccia/cli/launch.hpp>
#include <breccia/core/block_matrix.hpp>
#include <breccia/core/config.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/stopwatch.hpp>
#include <breccia/perf/cusparse_product.hpp>
#include <breccia/perf/kernels.hpp>
#include <breccia/perf/pass.hpp>
#include <breccia/perf/statistics.hpp>

namespace breccia::perf {

namespace {

double median_seconds(int passes, const std::function<void()>& kernel) {
  // Enough launches between fences to hide the cost of one.
  constexpr int launches = on_gpu ? 20 : 1;
  kernel();
  std::vector<double> samples(passes);
  Stopwatch stopwatch{ExecutionSpace()};
  for (double& sample : samples) {
    meet();
    stopwatch.lap();
    for (int i = 0; i < launches; ++i) kernel();
    sample = world()->max(stopwatch.lap()) / launches;
  }
  return median(samples, [](double sample) { return sample; });
}

// Stores the sum of the first `Inputs` slices of the array in the next.
template <int Inputs>
struct AddSlices {
  double* array;
  std::int64_t length;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    double sum = 0;
    BRECCIA_UNROLL
    for (int slice = 0; slice < Inputs; ++slice) sum += array[slice * length + i];
    array[Inputs * length + i] = sum;
  }
};

// Returns bytes per second.
template <int Inputs>
double time_stream(int passes, Output& output) {
  // A gigabyte on each node, which no cache holds, in slices that are aligned but not a power of two apart.
  const std::int64_t length = 125'000'000 / cli::launch().node_ranks / (Inputs + 1) / 32 * 32;
  const ExecutionSpace space;
  const Vector<double> array = filled(space, "perf::stream", (Inputs + 1) * length, 1.0);
  const double seconds = median_seconds(passes, [&] {
    for_each("perf::stream", space, length, AddSlices<Inputs>{array.data(), length});
  });
  const double bandwidth = sizeof(double) * double(world()->sum(std::int64_t(array.size()))) / seconds;
  output.add("streams", {{"reads_per_write", Inputs}, {"gb_per_second", bandwidth / 1e9}});
  return bandwidth;
}

void time_product(const waterflood::Stencil& stencil, int block_size, double bandwidth, int passes, Output& output) {
  const BlockMatrix<double> matrix(block_size, stencil.offsets, stencil.columns);
  fill(matrix.space(), matrix.values(), 0.3);
  const Vector<double> x = filled(matrix.space(), "perf::x", matrix.size(), 0.7);
  const Vector<double> y = filled(matrix.space(), "perf::y", matrix.size(), 0.0);
  const double bytes = stored_bytes(matrix) + sizeof(double) * (x.size() + y.size());

  const auto report = [&](const char* name, const std::function<void()>& product) {
    const double seconds = median_seconds(passes, product);
    output.add("products", {{"block_size", block_size},
                            {"kernel", name, 8},
                            {"ms", 1e3 * seconds},
                            {"floor_ms", 1e3 * bytes / bandwidth},
                            {"gb_per_second", bytes / seconds / 1e9},
                            {"percent_of_streaming", 100 * bytes / seconds / bandwidth}});
  };
  report("breccia", [&] { matrix.apply(x, y); });
#ifdef BRECCIA_PERF_CUSPARSE
  report("cusparse", cusparse_product(matrix, x, y));
#endif
}

}  // namespace

double time_streams(int passes, Output& output) {
  // A product mostly reads, and a CPU reads faster than it writes: the floor takes the faster mix.
  const double triad = time_stream<2>(passes, output);
  return std::max(triad, time_stream<8>(passes, output));
}

void time_products(const waterflood::Grid& grid, double bandwidth, int passes, Output& output) {
  const waterflood::Stencil stencil = waterflood::seven_point_stencil(grid);
  for (const int block_size : {BRECCIA_BLOCK_SIZES}) time_product(stencil, block_size, bandwidth, passes, output);
}

}  // namespace breccia::perf
