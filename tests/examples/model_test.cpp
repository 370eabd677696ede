#include <gmock/gmock.h>

#include <breccia/breccia.hpp>
#include <breccia/examples/waterflood/flood.hpp>
#include <breccia/tests/examples/host_system.hpp>
#include <breccia/tests/support/ranks.hpp>

namespace breccia::waterflood {
namespace {

using testing::HasSubstr;

History flood(Model& model, const Schedule& schedule = {}) {
  Solver<double> solver(model.jacobian());
  return run_flood(model, schedule, [&](const Position&, const Vector<double>& x) {
    solver.set_wells(model.wells());
    return solver.solve(model.residual(), x).status == Status::converged;
  });
}

void expect_finite_differences(WellControl control) {
  const Grid grid{7, 6, 4};
  Model model(generate_rock(grid), {control});
  correct(model, random_correction(grid.cells(), 0.2, 300 * psi, 1));
  correct(model, random_correction(grid.cells(), 0.2, 300 * psi, 2));
  const std::vector<State> state = to_host(ExecutionSpace(), model.state());
  const auto assemble = [&](int cell, double ds, double dp) {
    std::vector<State> moved = state;
    moved[cell] = {state[cell].water_saturation + ds, state[cell].pressure + dp};
    Span<const State>(moved).copy_to(ExecutionSpace(), model.state());
    model.assemble(day);
    return HostSystem(model);
  };

  const HostSystem system = assemble(0, 0, 0);
  for (int i = 0; i < grid.cells(); ++i)
    for (int k = system.offsets[i]; k < system.offsets[i + 1]; ++k)
      for (const int unknown : {0, 1}) {
        const double ds = unknown == 0 ? 1e-5 : 0, dp = unknown == 0 ? 0 : 10, width = 2 * (ds + dp);
        const HostSystem above = assemble(system.columns[k], ds, dp), below = assemble(system.columns[k], -ds, -dp);
        for (const int phase : {water, oil}) {
          const int row = 2 * i + phase;
          const double derivative = system.values[4 * k + 2 * phase + unknown];
          const double rounding = 1e-13 * std::abs(system.residual[row]) / width;
          ASSERT_NEAR((above.residual[row] - below.residual[row]) / width, derivative,
                      1e-5 * std::abs(derivative) + rounding)
              << "row " << row << ", unknown " << unknown << " of cell " << system.columns[k];
        }
      }
}

TEST(Model, JacobianMatchesFiniteDifferences) {
  expect_finite_differences(WellControl::fixed);
  expect_finite_differences(WellControl::rate_assembled);
}

TEST(Model, WellsOnRateControlMeetTheirTargets) {
  const Grid grid{5, 5, 6};
  Model model(Rock{grid, std::vector(150, 500.0f), std::vector(150, 50.0f), std::vector(150, 0.2f)},
              {WellControl::rate_operator});
  correct(model, random_correction(grid.cells(), 0.1, 300 * psi, 1));
  model.assemble(day);
  EXPECT_GT(model.net_production(oil), 0);
  EXPECT_NEAR(model.net_production(oil) + model.net_production(water), 0, 1e-9 * model.net_production(oil));
}

TEST(Flood, IsTheSameWithWellsApartOrAssembledAndOnAnyNumberOfRanks) {
  const auto oil_produced = [](const Grid& grid, WellControl control, int count) {
    double produced = 0;
    test::on_ranks(count, [&](const std::shared_ptr<const Communicator>& ranks) {
      Model model(generate_rock(Tile(grid, ranks->rank(), count)), {control, {6, 8}}, ranks);
      const History history = flood(model, {{0.5, 2}, 1e-7});
      EXPECT_EQ(history.failure, "");
      produced = history.net_produced[oil];
    });
    return produced;
  };
  for (const auto& [grid, count] : {std::pair(Grid{13, 17, 4}, 6), std::pair(Grid{3, 3, 2}, 11)}) {
    const double assembled = oil_produced(grid, WellControl::rate_assembled, 1);
    EXPECT_GT(assembled, 0);
    EXPECT_NEAR(oil_produced(grid, WellControl::rate_operator, 1) / assembled, 1, 1e-6);
    EXPECT_NEAR(oil_produced(grid, WellControl::rate_operator, count) / assembled, 1, 1e-6);
    EXPECT_NEAR(oil_produced(grid, WellControl::fixed, count) / oil_produced(grid, WellControl::fixed, 1), 1, 1e-6);
  }
}

TEST(Model, NonFiniteStateIsInfinitelyOutOfBalance) {
  const Grid grid{4, 4, 2};
  Model model(generate_rock(grid));
  std::vector<double> x(2 * grid.cells());
  x[11] = std::nan("");
  correct(model, x);
  EXPECT_TRUE(std::isinf(model.assemble(day)));
}

TEST(Flood, ConservesWaterAndOil) {
  Model model(generate_rock(Grid{20, 30, 4}));
  const std::array<double, phases> before{model.in_place(water), model.in_place(oil)};
  Schedule schedule;
  schedule.newton_tolerance = 1e-7;
  const History history = flood(model, schedule);
  ASSERT_EQ(history.failure, "");
  EXPECT_GT(history.net_produced[oil], 0.01 * before[oil]);
  EXPECT_LT(history.net_produced[water], -0.01 * before[water]);
  for (const int phase : {water, oil})
    EXPECT_NEAR(model.in_place(phase) + history.net_produced[phase], before[phase], 1e-7 * before[phase]);
}

TEST(Flood, GoesOnWhenAFieldDrainsBelowTheProducersPressure) {
  // A wall cuts the last columns off from the injector, so nothing holds up their pressure.
  const Grid grid{9, 9, 3};
  Rock rock{grid, std::vector(grid.cells(), 1000.0f), std::vector(grid.cells(), 1000.0f),
            std::vector(grid.cells(), 0.2f)};
  for (int z = 0; z < grid.nz; ++z)
    for (int y = 0; y < grid.ny; ++y) rock.kx[grid.cell(7, y, z)] = 1e-9f;
  Model model(rock);
  ASSERT_EQ(flood(model, {{1, 4, 16}, 1e-6}).failure, "");

  const int cell = grid.cell(8, 4, 0);
  EXPECT_LT(to_host(ExecutionSpace(), model.state())[cell].pressure, producer_pressure(cell_dz / 2));
}

TEST(Flood, StopsWhenTheLinearSolverFails) {
  Model model(generate_rock(Grid{5, 5, 2}));
  const History history = run_flood(model, {}, [](const Position&, const Vector<double>&) { return false; });
  EXPECT_EQ(history.systems, 1);
  EXPECT_THAT(history.failure, HasSubstr("linear solver failed"));
}

TEST(Flood, StopsWhenNewtonsMethodStalls) {
  Model model(generate_rock(Grid{5, 5, 2}));
  const History history = run_flood(model, {}, [](const Position&, const Vector<double>&) { return true; });
  EXPECT_EQ(history.systems, Schedule().max_newton_steps);
  EXPECT_THAT(history.failure, HasSubstr("did not converge in time step 1"));
}

}  // namespace
}  // namespace breccia::waterflood
