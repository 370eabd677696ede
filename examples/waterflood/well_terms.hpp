#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/examples/waterflood/well_model.hpp>

namespace breccia::waterflood {

/// The wells' part of the Newton system. As in most simulators it is worked out on the host, from
/// the states of the perforated cells alone.
class WellTerms {
 public:
  WellTerms(const Rock& rock, const WellPlan& plan, const ExecutionSpace& space);

  WellControl control() const { return control_; }
  /// Which owned cells need their whole column in the Jacobian's pattern; empty if none.
  std::vector<bool> joined_cells(int owned) const;
  void begin_step();
  /// Notes a Newton step. After many, a well that is at its limit stays there for the time step:
  /// else Newton's method can swing between controls for ever.
  void corrected() { ++corrections_; }
  /// Adds the outflows at this state to the residual, and their derivatives to the Jacobian.
  void add_to(const BlockMatrix<double>& jacobian, const Vector<double>& residual, const Vector<State>& state);

  /// What the solver must be given beside that Jacobian.
  const std::vector<Well>& apart() const { return apart_; }
  /// The rate at which this rank's wells removed a phase, less that at which they added it.
  double net_production(int phase) const;

 private:
  WellControl control_;
  std::vector<Borehole> boreholes_;
  std::vector<Mode> modes_;
  int corrections_ = 0;
  Indices cells_;  // of each perforation
  Vector<State> states_;
  std::vector<Dual> outflows_;
  Vector<Dual> device_outflows_;
  Vector<double> couplings_;  // of each perforation, C and then B / D
  std::vector<Well> apart_;
};

}  // namespace breccia::waterflood
