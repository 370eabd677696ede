// Faults that show over a solver's life: stale data, runs that differ, leaks, and a lack of memory.
#include <malloc.h>

#include <breccia/tests/robustness/door.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <cmath>
#include <string_view>

namespace breccia::test {
namespace {

TEST(StaleReuse, UnrelatedValuesAreSolvedWhateverIsKept) {
  for (const int block_size : {1, 3})
    for_each_pairing(block_size, [&](Options options) {
      for (const char* reuse : {"auto", "hierarchy", "grids", "nothing"}) {
        options.set("reuse", reuse);
        Reservoir rock{6, 5, 4, block_size, 0, 1, 10.0, 0.03};
        Door solver(reservoir_matrix(rock), options);
        for (const double unit : {1.0, 1e-20, -1.0}) {
          ++rock.seed;
          HostMatrix host = reservoir_matrix(rock);
          for (double& value : host.values) value *= unit;
          EXPECT_EQ(solver.step(host, random_values(host.size(), 1)).status, Status::converged) << reuse << unit;
        }
      }
    });
}

TEST(Runs, GiveTheSameBitsWithEveryPairing) {
  for (const int block_size : {1, 3}) {
    const Reservoir rock{40, 30, 36, block_size};  // large enough for threads
    const HostMatrix host = reservoir_matrix(rock);
    const Values b = random_values(host.size(), 1);
    for_each_pairing(block_size, [&](Options options) {
      if (options.method == Method::direct) return;
      options.max_iterations = 3;
      EXPECT_TRUE(solve_once(host, b, options).x == solve_once(host, b, options).x);
    });
  }
}

/// A View on a GPU has its record here too, and so has a recorded graph.
std::int64_t heap_bytes() { return std::int64_t(mallinfo2().uordblks + mallinfo2().hblkhd); }

/// By how much the heap's peak in the last tenth of the steps passes that in the second. The steps take in new
/// grids, wells that open and shut, transposed solves, and each kind of failure.
std::int64_t growth(const HostMatrix& host, const Options& options, int steps) {
  const std::vector<Well> wells = mixed_wells(host, 1), bad{Well{1, {-1}}};
  const Values b = random_values(host.size(), 1), zeros(host.values.size()), poison(zeros.size(), NAN);
  Values larger = host.values, x;
  for (double& value : larger) value *= 3;
  Door solver(host, options);
  std::int64_t early = 0, late = 0;
  for (int step = 0; step < steps; ++step) {
    const int phase = step % 10;
    if (phase == 1) solver.set_wells(wells);
    if (phase == 3) solver.set_wells({});
    if (phase == 4) {
      EXPECT_THROW(solver.set_wells(bad), Error);
    }
    solver.set_values(phase == 5 ? larger : phase == 7 ? zeros : phase == 8 ? poison : host.values);
    solver.update();
    x.assign(b.size(), 0);
    EXPECT_EQ(solver.solve(b, x, phase == 2).status == Status::converged, phase != 7 && phase != 8) << step;
    if (10 * step / steps == 1) early = std::max(early, heap_bytes());
    if (10 * step / steps == 9) late = std::max(late, heap_bytes());
  }
  return late - early;
}

TEST(Leaks, TenThousandStepsLeaveMemoryFlat) {
  const std::int64_t bytes = growth(mild_reservoir(2), {}, 10000);
  RecordProperty("bytes", int(bytes));
  EXPECT_LT(bytes, 16000);  // the least block, lost every tenth step, would be more
}

TEST(Leaks, NoPairingHasOne) {
  for_each_pairing(1, [](const Options& options) { EXPECT_LT(growth(mild_reservoir(1), options, 200), 16000); });
}

/// While it lives, one of breccia's allocations fails as it does in Kokkos: the one after the next `granted`.
class Shortage {
 public:
  explicit Shortage(int granted) {
    left = granted;
    Kokkos::Tools::Experimental::set_allocate_data_callback(allocated);
  }
  ~Shortage() { Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr); }
  static inline int left = 0;

 private:
  static void allocated(Kokkos::Tools::SpaceHandle space, const char* label, const void* address, std::uint64_t bytes) {
    if (std::string_view(label).rfind("breccia::", 0) != 0 || left-- != 0) return;
    if (std::string_view(space.name) == MemorySpace::name()) {  // NOLINT(bugprone-branch-clone): alike on a CPU
      MemorySpace().deallocate(const_cast<void*>(address), bytes);
    } else {
      PinnedSpace().deallocate(const_cast<void*>(address), bytes);
    }
    throw std::runtime_error("failed to allocate");
  }
};

TEST(OutOfMemory, AtAnyAllocationIsCaughtAndTheCallCanBeRepeated) {
  const HostMatrix host = mild_reservoir(2);
  const std::vector<Well> wells{random_well(host, {2, 5}, 1)};
  const HostMatrix whole = assembled(host, wells), adjoint = transposed(whole);
  const Values b = random_values(host.size(), 1);
  for_each_pairing(2, [&](const Options& options) {
    for (int granted = 0, failures = 1; failures > 0; ++granted) {
      const Shortage shortage(granted);
      failures = 0;
      const auto persist = [&](const std::function<void()>& call) {
        try {
          call();
        } catch (const std::bad_alloc&) {
          ++failures;
          call();
        }
      };
      std::optional<Door> solver;
      Values x(b.size()), y(b.size());
      persist([&] { solver.emplace(host, options); });
      persist([&] { solver->set_wells(wells); });
      persist([&] { solver->update(); });
      persist([&] { solver->solve(b, x); });
      persist([&] { solver->solve(b, y, true); });
      ASSERT_EQ(failures, Shortage::left < 0 ? 1 : 0) << granted;
      ASSERT_LE(std::max(relative_residual(whole, b, x), relative_residual(adjoint, b, y)), 1.01e-8) << granted;
      ASSERT_TRUE(failures > 0 || granted > 10);
    }
  });
}

}  // namespace
}  // namespace breccia::test
