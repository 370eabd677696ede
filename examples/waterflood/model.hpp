#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/examples/waterflood/physics.hpp>
#include <breccia/examples/waterflood/rock.hpp>

namespace breccia::waterflood {

/// Oil and water in a reservoir under five-spot wells: two-point fluxes, upwinding by phase, and
/// backward Euler. A cell's equations are (water, oil) and its unknowns (water saturation,
/// pressure), in SI units and unscaled. Everything lives in the execution space.
class Model {
 public:
  /// What never changes about a cell.
  struct Cell {
    double depth;
    double pore_volume;
    double injection;
    double productivity;
  };

  /// Starts from a partly swept reservoir with its oil at rest.
  explicit Model(const Rock& rock, const ExecutionSpace& space = ExecutionSpace());

  /// Makes the current state the start of a time step.
  void begin_step();
  /// Fills the Jacobian and the residual for a time step of `seconds` that ends in the current
  /// state. Returns the worst imbalance of a cell, in pore volumes; infinity if one is not finite.
  double assemble(double seconds);
  /// Subtracts a solution of the Newton system from the state, chopping large changes.
  void correct(const Vector<const double>& x);

  const BlockMatrix<double>& jacobian() const { return jacobian_; }
  const Vector<double>& residual() const { return residual_; }
  const Vector<State>& state() const { return state_; }

  /// The whole reservoir's amount of a phase, in m^3.
  double in_place(int phase) const;
  /// The rate at which wells remove a phase, less that at which they add it, in m^3/s.
  double net_production(int phase) const;

 private:
  BlockMatrix<double> jacobian_;
  Vector<Cell> cells_;
  Vector<double> transmissibility_;  // for each block of the Jacobian
  Vector<State> state_;
  // For each phase of each cell:
  Vector<double> start_content_;
  Vector<Dual> mobility_;
  Vector<double> residual_;
};

}  // namespace breccia::waterflood
