// Time stepping and Newton's method, around any linear solver.
#pragma once

#include <array>
#include <breccia/examples/waterflood/model.hpp>
#include <functional>
#include <string>
#include <vector>

namespace breccia::waterflood {

struct Schedule {
  std::vector<double> days{0.1, 0.5, 1, 2, 4, 8, 16};  ///< The length of each time step.
  double newton_tolerance = 1e-2;                      ///< On the worst cell's imbalance, in pore volumes.
  int max_newton_steps = 40;                           ///< In one time step.
};

/// Which system is to be solved. Both count from 1.
struct Position {
  int time_step;
  int newton_step;
};

/// Solves the model's system of jacobian(), wells() and residual(), given x = 0. Returns whether it succeeded.
using LinearSolve = std::function<bool(const Position& position, const Vector<double>& x)>;

struct History {
  int systems = 0;
  std::array<double, phases> net_produced{};  ///< In m^3, over the time steps that were completed.
  std::string failure;                        ///< Why the flood stopped early; empty if it did not.
};

/// Advances the model through the schedule. Stops at the first failure of the linear solver or of
/// Newton's method: cutting the step would hide it from a benchmark.
History run_flood(Model& model, const Schedule& schedule, const LinearSolve& solve);

}  // namespace breccia::waterflood
