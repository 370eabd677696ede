// Times the conversions and the products of the sparse formats, in double, beside cuSPARSE on CUDA.
#include <algorithm>
#include <breccia/core/stopwatch.hpp>
#include <breccia/perf/formats/matrices.hpp>
#include <breccia/perf/formats/rivals.hpp>
#include <breccia/perf/profile.hpp>
#include <breccia/perf/statistics.hpp>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <iostream>

namespace breccia::perf {

namespace {

constexpr const char* usage =
    R"(usage: breccia-perf-formats ENTRIES [7-point|27-point|blocks|power-law...] [--kernels] [--save FOLDER]

Times are in milliseconds: on a GPU the median of 7 or more runs, and on the host the least of 3 or more.
  call      a whole conversion, with its allocations
  pooled    the same, where device memory comes from a pool; a rival's outputs are allocated beforehand
  stream    the bytes that it must move over the pooled time, as a share of a copy's bandwidth
  update    taking in new values
--kernels adds each conversion's kernels, and --save writes the matrices as raw arrays for conversions.py.)";

// The result of `work` is released after the clock stops.
template <class Work>
double milliseconds(const Work& work) {
  // One host thread is timed by its processor time, which other processes disturb less.
  const bool one_thread = ExecutionSpace().concurrency() == 1;
  std::vector<double> samples;
  Stopwatch stopwatch{ExecutionSpace()};
  for (double total = 0; samples.size() < (on_gpu ? 7 : 3) || (total < 20 && samples.size() < 100);
       total += samples.back()) {
    const std::clock_t start = std::clock();
    stopwatch.lap();
    [[maybe_unused]] const auto result = work();
    samples.push_back(1e3 * (one_thread ? double(std::clock() - start) / CLOCKS_PER_SEC : stopwatch.lap()));
  }
  return on_gpu ? median(samples, [](double sample) { return sample; })
                : *std::min_element(samples.begin(), samples.end());
}

double milliseconds_of(const std::function<void()>& work) {
  return work ? milliseconds([&] { return work(), 0; }) : NAN;
}

template <class... T>
double bytes(const Vector<T>&... arrays) {
  return double(((arrays.size() * sizeof(T)) + ...));
}
double bytes(const Csr<double>& a) { return bytes(a.pattern().offsets, a.pattern().columns, a.values()); }
double bytes(const Coo<double>& a) { return bytes(a.pattern().rows, a.pattern().columns, a.values()); }
double bytes(const Ell<double>& a) { return bytes(a.pattern().columns, a.values()); }
double bytes(const Hyb<double>& a) { return bytes(a.ell()) + bytes(a.rest()); }
double bytes(const Dia<double>& a) { return bytes(a.pattern().stored, a.values()); }
double bytes(const Bsr<double>& a) {
  return bytes(a.pattern().blocks.offsets, a.pattern().blocks.columns, a.pattern().stored, a.values());
}

// The same list, without the order that an earlier call found.
Coo<double> afresh(const Coo<double>& coo) {
  CooPattern pattern = coo.pattern();
  pattern.order = {};
  return {coo.space(), pattern, coo.values()};
}

double copied_bytes_per_millisecond() {
  const Vector<double> from = random_values(1 << (on_gpu ? 27 : 24)), to = random_values(from.size());
  return bytes(from, to) / milliseconds_of([&] { copy(from, to); });
}

class Benchmark {
 public:
  Benchmark(const Csr<double>& csr, double bytes_per_millisecond, bool kernels)
      : csr_(csr),
        x_(random_values(csr.width())),
        y_(random_values(csr.height())),
        kernels_(kernels),
        bytes_per_millisecond_(bytes_per_millisecond) {
    const Rival rival = rival_product(csr, x_, y_);
    rival_product_ = milliseconds_of(rival);
    if (!rival) csr.apply(x_, y_);
    expected_ = to_host(csr.space(), y_);
  }

  void run(const std::string& name) const {
    std::printf("\n%s: %d rows, %ld entries; a copy streams %.0f GB/s\n%-16s%10s%10s%10s%10s%10s\n", name.c_str(),
                csr_.height(), long(csr_.entries()), bytes_per_millisecond_ / 1e6, "", "call", "pooled", "stream",
                "update", "cuSPARSE");
    product("csr", csr_);
    lists();
    // A conversion back need not read ELL's padding.
    const double entry_bytes = bytes(csr_.pattern().columns, csr_.values());
    both_ways(
        "ell", [&] { return to_ell(csr_); }, entry_bytes);
    both_ways("dia", [&] { return to_dia(csr_); });
    both_ways(
        "hyb", [&] { return to_hyb(csr_); }, entry_bytes);
    both_ways("bsr", [&] { return to_bsr(csr_, name == "blocks" ? 3 : 2); });
  }

 private:
  void lists() const {
    // Sorted COO and CSR share their columns and values.
    const Coo<double> coo = to_coo(csr_).matrix, unsorted = shuffled(coo);
    const double row_bytes = bytes(csr_.pattern().offsets, coo.pattern().rows);
    conversion(
        "csr->coo", [&] { return to_coo(csr_); }, row_bytes, rival_to_coo(csr_));
    conversion(
        "coo->csr", [&] { return to_csr(afresh(coo)); }, row_bytes, rival_to_csr(coo));
    product("coo", coo);
    conversion(
        "unsorted->csr", [&] { return to_csr(afresh(unsorted)); }, bytes(unsorted) + bytes(csr_),
        rival_to_csr(unsorted));
    product("unsorted", unsorted);
    expect_original("unsorted", to_csr(unsorted).matrix);
  }

  template <class Convert>
  void both_ways(const std::string& format, const Convert& convert,
                 std::optional<double> bytes_read = std::nullopt) const {
    std::optional<decltype(convert().matrix)> matrix;
    try {
      matrix = convert().matrix;
    } catch (const Error& refusal) {
      std::printf("(%s)\n", refusal.what());
      return;
    }
    Rival there, back;
    if constexpr (std::is_same_v<decltype(convert().matrix), Bsr<double>>) {
      there = rival_to_bsr(csr_, *matrix);
      back = rival_to_csr(*matrix);
    }
    conversion("csr->" + format, convert, bytes(csr_) + bytes(*matrix), there);
    conversion(
        format + "->csr", [&] { return to_csr(*matrix); }, bytes(csr_) + bytes_read.value_or(bytes(*matrix)), back);
    product(format, *matrix);
    expect_original(format, to_csr(*matrix).matrix);
  }

  template <class Convert>
  void conversion(const std::string& name, const Convert& convert, double moved, const Rival& rival) const {
    const double call = milliseconds(convert);
    pool_device_memory(true);
    const double pooled = on_gpu ? milliseconds(convert) : call;
    print(name, call, pooled, moved, milliseconds_of(convert().update), milliseconds_of(rival));
    const auto in_region = [&] {
      Kokkos::Profiling::pushRegion(name);
      convert();
      Kokkos::Profiling::popRegion();
    };
    if (kernels_)
      for (const KernelTime& kernel : profile(in_region))
        std::printf("    %-32s%8.3f\n", kernel.label.c_str(), 1e3 * kernel.seconds);
    pool_device_memory(false);
  }

  template <class Matrix>
  void product(const std::string& format, const Matrix& matrix) const {
    const double time = milliseconds_of([&] { matrix.apply(x_, y_); });
    // A list's product reads offsets in the place of its rows.
    print(format + "*x", time, time,
          (std::is_same_v<Matrix, Coo<double>> ? bytes(csr_) : bytes(matrix)) + bytes(x_, y_), NAN, rival_product_);
    expect_product(format);
  }

  void expect_original(const std::string& format, const Csr<double>& back) const {
    if (back.entries() != csr_.entries()) fail("the round trip through ", format, " has ", back.entries(), " entries");
    back.apply(x_, y_);
    expect_product("the round trip through " + format);
  }

  // All terms are positive, so the sums are well conditioned.
  void expect_product(const std::string& what) const {
    const std::vector<double> y = to_host(csr_.space(), y_);
    for (std::size_t i = 0; i < y.size(); ++i)
      if (!(std::abs(y[i] - expected_[i]) <= 1e-11 * expected_[i])) fail(what, " has a wrong product in row ", i);
    Kokkos::deep_copy(y_, -1);
  }

  void print(const std::string& name, double call, double pooled, double moved, double update, double rival) const {
    std::printf("%-16s%10.3f%10.3f%9.0f%%", name.c_str(), call, pooled, 100 * moved / pooled / bytes_per_millisecond_);
    for (const double time : {update, rival}) std::isnan(time) ? std::printf("%10s", "-") : std::printf("%10.3f", time);
    std::cout << std::endl;
  }

  Csr<double> csr_;
  Vector<double> x_;
  Vector<double> y_;
  bool kernels_;
  double bytes_per_millisecond_;
  double rival_product_;
  std::vector<double> expected_;  // the rival's product, where there is one
};

template <class T>
void save(const std::string& path, const Vector<T>& array) {
  const std::vector<T> host = to_host(ExecutionSpace(), array);
  std::ofstream file(path, std::ios::binary);
  if (!file.write(reinterpret_cast<const char*>(host.data()), std::streamsize(bytes(array))).flush())
    fail("cannot write ", path);
}

void run(const std::vector<std::string>& arguments) {
  const double entries = arguments.empty() ? 0 : std::strtod(arguments.front().c_str(), nullptr);
  if (!(entries >= 1e3 && entries <= 1e9)) fail(usage);
  std::vector<std::string> names;
  std::string folder;
  bool kernels = false;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    if (arguments[i] == "--save" && i + 1 < arguments.size()) {
      folder = arguments[++i];
    } else if (arguments[i] == "--kernels") {
      kernels = true;
    } else {
      names.push_back(arguments[i]);
    }
  }
  if (names.empty()) names = {"7-point", "27-point", "blocks", "power-law"};
  const double bandwidth = copied_bytes_per_millisecond();
  for (const std::string& name : names) {
    const Csr<double> csr = make_matrix(name, entries);
    Benchmark(csr, bandwidth, kernels).run(name);
    if (folder.empty()) continue;
    save(folder + "/offsets", csr.pattern().offsets);
    save(folder + "/columns", csr.pattern().columns);
    save(folder + "/values", csr.values());
  }
}

}  // namespace

}  // namespace breccia::perf

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  breccia::perf::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
