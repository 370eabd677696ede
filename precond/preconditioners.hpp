// The preconditioners. They take and give vectors of Scalar, and store the matrix in Real after
// scaling it by a power of two that brings it into range.
#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/core/operator.hpp>
#include <breccia/precond/factor_pattern.hpp>
#include <breccia/precond/factorisation.hpp>
#include <breccia/precond/pressure_probe.hpp>
#include <memory>
#include <optional>

namespace breccia {

/// A block factorisation of A: ILU0, DILU or Jacobi.
struct FactorStage {
  std::shared_ptr<const FactorPattern> pattern;
  Updates updates = Updates::all;
};

/// With both stages this is CPR: an AMG cycle on the pressure system, then the factorisation on the
/// residual that is left. With `pressure` alone it is AMG, for block size 1; with neither, a scaling.
struct Stages {
  std::optional<Pressure> pressure;
  std::optional<FactorStage> factors;
};

template <class Scalar, class Real>
std::unique_ptr<Preconditioner<Scalar>> make_preconditioner(const BlockMatrix<Scalar>& a, const Stages& stages);

}  // namespace breccia
