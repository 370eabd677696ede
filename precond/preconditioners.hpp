// The preconditioners. They take and give vectors of Scalar, and store the matrix in Real after
// scaling it by a power of two that brings it into range.
#pragma once

#include <breccia/core/system.hpp>
#include <breccia/precond/amg.hpp>
#include <breccia/precond/factor_pattern.hpp>
#include <breccia/precond/factorisation.hpp>
#include <breccia/precond/pressure_probe.hpp>
#include <memory>
#include <optional>

namespace breccia {

/// A block factorisation: ILU0, DILU or Jacobi.
template <class Scalar>
struct FactorStage {
  BlockMatrix<Scalar> matrix;  ///< The system's, or one that stands in for it.
  std::shared_ptr<const FactorPattern> pattern;
  Updates updates = Updates::all;
  double relaxation = 1;  ///< A factor on its result.
};

/// An AMG cycle on the pressure system.
template <class Scalar>
struct PressureStage {
  /// The system that is solved or, if the cycle is transposed, the one whose transpose that is.
  const System<Scalar>* system;
  Pressure pressure;
  bool column_sums = false;
  Vector<Scalar> weights = {};  ///< The caller's, or empty.
  Cycle cycle = {};
};

/// With both stages this is CPR, in which each works on the residual that the last has left. With
/// `pressure` alone it is AMG, for block size 1; with neither, a scaling.
template <class Scalar>
struct Stages {
  std::optional<PressureStage<Scalar>> pressure;
  std::optional<FactorStage<Scalar>> factors;
  /// How often the factors are applied before the pressure stage, and after it.
  int steps_before = 0;
  int steps_after = 1;
};

/// The system must outlive the preconditioner.
template <class Scalar, class Real>
std::unique_ptr<Preconditioner<Scalar>> make_preconditioner(const System<Scalar>& system, const Stages<Scalar>& stages);

}  // namespace breccia
