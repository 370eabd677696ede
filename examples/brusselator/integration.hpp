#pragma once

#include <breccia/examples/brusselator/outcome.hpp>
#include <breccia/interop/sundials/linear_solver.hpp>
#include <functional>

namespace breccia::brusselator {

struct Method {
  /// Makes a solver for the block-diagonal matrix. Without one, SUNDIALS' own GMRES works on the
  /// whole system, with no matrix.
  std::function<sun::Owned<SUNLinearSolver>(SUNMatrix)> block_solver = sun::make_lu;
  /// For SUNDIALS' GMRES: whether products take differences of the rates, in place of the Jacobian.
  bool difference_quotients = false;
  int max_steps = 1'000'000;
};

/// The method of that name: lu, gmres, bicgstab, spgmr or spgmr-dq. Throws for another.
Method named_method(const std::string& name);

/// Integrates all reactors as one system over [0, 10], by CVODE's BDF.
Outcome integrate(const std::vector<Reactor>& reactors, const Method& method);

}  // namespace breccia::brusselator
