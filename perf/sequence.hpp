#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/examples/waterflood/scenario.hpp>
#include <functional>
#include <string>

namespace breccia::perf {

/// One Newton system, in the solver's memory space.
struct System {
  const BlockMatrix<double>& matrix;
  const Vector<double>& rhs;
  const Vector<double>& x;  ///< Zero, to be replaced by the solution.
  double upload_seconds;    ///< What it took to get the values and the right-hand side there.
};

/// Newton systems on one pattern, which can be played again and again.
struct Sequence {
  /// Returns whether the system was solved; if not, the sequence ends.
  using Solve = std::function<bool(const System&)>;

  std::string name;
  /// Hands each system to `solve`. Returns the cause if the simulator gave up, and else nothing.
  std::function<std::string(const Solve& solve)> play;
};

/// `name` is a folder with a simulator's dump, which is read into memory, or else a waterflood:
/// NXxNYxNZ on generated rock, a rock file, or FILE:NXxNYxNZ for a corner of one.
Sequence open_sequence(const std::string& name, const waterflood::Scenario& scenario);

}  // namespace breccia::perf
