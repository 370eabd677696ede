#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/core/reducer.hpp>
#include <breccia/examples/waterflood/well_terms.hpp>

namespace breccia::waterflood {

/// Oil and water in a reservoir under five-spot wells: two-point fluxes, upwinding by phase, and
/// backward Euler. A cell's equations are (water, oil) and its unknowns (water saturation,
/// pressure), in SI units and unscaled. The cells live in the execution space, each rank
/// with those of its tile. Calls are collective.
class Model {
 public:
  /// What never changes about a cell.
  struct Cell {
    double depth;
    double pore_volume;
  };

  /// Starts from a partly swept reservoir with its oil at rest.
  explicit Model(const Rock& rock, const WellPlan& plan = {},
                 const std::shared_ptr<const Communicator>& ranks = serial_communicator());

  /// Makes the current state the start of a time step.
  void begin_step();
  /// Fills the Jacobian and the residual for a time step of `seconds` that ends in the current
  /// state. Returns the worst imbalance of a cell, in pore volumes; infinity if one is not finite.
  double assemble(double seconds);
  /// Subtracts a solution of the Newton system from the state, chopping large changes.
  void correct(const Vector<const double>& x);

  const BlockMatrix<double>& jacobian() const { return jacobian_; }
  /// The wells that are not in the Jacobian.
  const std::vector<Well>& wells() const { return wells_.apart(); }
  const Vector<double>& residual() const { return residual_; }
  const Vector<State>& state() const { return state_; }

  /// The whole reservoir's amount of a phase, in m^3.
  double in_place(int phase) const;
  /// The rate at which wells remove a phase, less that at which they added it, in m^3/s, as last assembled.
  double net_production(int phase) const;

 private:
  WellTerms wells_;
  Stencil stencil_;  // until the end of construction
  BlockMatrix<double> jacobian_;
  Reducer reducer_{jacobian_.space(), jacobian_.halo().communicator()};
  Vector<Cell> cells_;
  Vector<double> transmissibility_;  // for each block of the Jacobian
  Vector<State> state_;              // of the ghosts too, like cells_ and mobility_
  // For each phase of each cell:
  Vector<double> start_content_;
  Vector<Dual> mobility_;
  Vector<double> residual_;
  std::vector<double> imbalances_;  // of this time step
  double share_ = 1;                // of the last correction that was taken
};

}  // namespace breccia::waterflood
