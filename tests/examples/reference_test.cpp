// The model against the benchmark's reference definition, where that is at hand.
#include <gtest/gtest.h>

#include <breccia/tests/examples/host_system.hpp>

#if __has_include(<bench/waterflood.hpp>)
#include <bench/waterflood.hpp>
#include <breccia/examples/waterflood/flood.hpp>

namespace breccia::waterflood {
namespace {

namespace reference = ::waterflood;

// The largest relative difference in the 1-norm, taken over one position of the blocks of one row.
double worst_difference(const HostSystem& ours, const reference::System& theirs) {
  double worst = 0;
  for (std::size_t i = 0; i + 1 < ours.offsets.size(); ++i)
    for (int position = 0; position < 4; ++position) {
      double scale = 0, difference = 0;
      for (int k = 4 * ours.offsets[i] + position; k < 4 * ours.offsets[i + 1]; k += 4) {
        scale += std::abs(theirs.values[k]);
        difference += std::abs(ours.values[k] - theirs.values[k]);
      }
      if (difference != 0) worst = std::max(difference / scale, worst);
      if (std::isnan(difference)) return difference;
    }
  return worst;
}

TEST(Waterflood, MatchesTheReferenceAtPerturbedStates) {
  const Rock rock = generate_rock(Grid{60, 220, 4});
  reference::Model theirs(
      {rock.tile.grid().nx, rock.tile.grid().ny, rock.tile.grid().nz, rock.kx, rock.kz, rock.porosity});
  Model ours(rock);

  // Large enough to reach the chop, both ends of the saturation, and at last the producers' pressure.
  constexpr int corrections = 6;
  const auto correction = [&](int step) {
    return random_correction(rock.tile.grid().cells(), 0.3, (step < corrections ? 300 : 3000) * psi, step);
  };
  std::vector<reference::System> systems;
  const auto record = [&](const reference::System& system, std::vector<double>& x) {
    systems.push_back(system);
    if (systems.size() > corrections) throw std::length_error("enough systems");
    x = correction(int(systems.size()));
  };
  ASSERT_THROW(theirs.run(record), std::length_error);

  // The first system is left out: at rest, rounding picks the upwind cell.
  for (int step = 1; step <= corrections; ++step) {
    SCOPED_TRACE(step);
    correct(ours, correction(step));
    ours.assemble(reference::Model::steps_in_days[0] * day);
    const HostSystem system(ours);
    const reference::System& expected = systems[step];
    ASSERT_EQ(system.offsets, expected.row_offsets);
    ASSERT_EQ(system.columns, expected.columns);
    EXPECT_LT(worst_difference(system, expected), 1e-9);

    double error = 0, norm = 0;
    for (std::size_t row = 0; row < expected.rhs.size(); ++row) {
      error += std::abs(system.residual[row] - expected.rhs[row]);
      norm += std::abs(expected.rhs[row]);
    }
    EXPECT_LT(error / norm, 1e-13);
  }
}

TEST(Waterflood, FollowsTheReferenceSchedule) {
  const Schedule schedule;
  const auto& days = reference::Model::steps_in_days;
  EXPECT_EQ(schedule.days, std::vector<double>(days.begin(), days.end()));
  EXPECT_EQ(schedule.newton_tolerance, reference::Model::newton_tolerance);
  EXPECT_EQ(schedule.max_newton_steps, reference::Model::max_newton_steps);
}

}  // namespace
}  // namespace breccia::waterflood

#else

TEST(Waterflood, MatchesTheReferenceAtPerturbedStates) {
  GTEST_SKIP() << "bench/waterflood.hpp is not under BRECCIA_SHARED_DIR";
}

#endif
