#include <gtest/gtest.h>

#include <breccia/examples/brusselator/integration.hpp>
#include <breccia/examples/brusselator/model.hpp>
#include <breccia/tests/support/allocations.hpp>

namespace breccia::brusselator {

namespace {

TEST(Brusselator, JacobianMatchesCentralDifferences) {
  for (const Reactor& reactor : make_reactors(7, 20, 1))
    for (int j = 0; j < species; ++j) {
      // The rates are at most quadratic in each species, so a long step is exact.
      constexpr double step = 0.125;
      State above = reactor.start, below = reactor.start;
      above[j] += step;
      below[j] -= step;
      for (int i = 0; i < species; ++i) {
        const double change = rates(reactor.constants, above.data())[i] - rates(reactor.constants, below.data())[i];
        EXPECT_NEAR(jacobian(reactor.constants, reactor.start.data())[i][j], change / (2 * step), 1e-8)
            << i << ", " << j;
      }
    }
}

/// What Kokkos has done with arrays of at least one value for each reactor.
struct Traffic {
  static constexpr int reactors = 50;
  static inline int copies = 0;

  static std::pair<int, int> of(const std::string& solver, int max_steps) {
    namespace tools = Kokkos::Tools::Experimental;
    using Space = Kokkos::Tools::SpaceHandle;
    copies = 0;
    tools::set_begin_deep_copy_callback([](Space, const char*, const void*, Space, const char*, const void*,
                                           std::uint64_t bytes) { copies += bytes >= reactors * sizeof(int) ? 1 : 0; });
    Method method = named_method(solver);
    method.max_steps = max_steps;
    const int allocations =
        test::allocations_in([&] { EXPECT_NE(integrate(make_reactors(3, reactors, 1), method).failure, ""); });
    tools::set_begin_deep_copy_callback(nullptr);
    return {copies, allocations};
  }
};

TEST(Brusselator, StepsNeitherCopyNorAllocate) {
  for (const std::string solver : {"lu", "gmres", "bicgstab", "spgmr", "spgmr-dq"}) {
    Traffic::of(solver, 1);  // Kokkos allocates its own scratch on first use
    const std::pair<int, int> one_step = Traffic::of(solver, 1);
    EXPECT_GT(one_step.first, 0);
    EXPECT_EQ(Traffic::of(solver, 150), one_step) << solver;
  }
}

}  // namespace

}  // namespace breccia::brusselator
