// SUNLinearSolvers for the block-diagonal matrix.
#pragma once

#include <breccia/interop/sundials/matrix.hpp>
#include <breccia/interop/sundials/vector.hpp>
#include <breccia/solvers/batched/krylov.hpp>

namespace breccia::sun {

/// Batched LU, for matrices of this one's shape. A singular or non-finite block is a recoverable
/// failure: SUNLS_LUFACT_FAIL from the set-up, and SUNLS_PACKAGE_FAIL_REC from a solve.
Owned<SUNLinearSolver> make_lu(SUNMatrix matrix);

/// Batched GMRES or BiCGStab on the matrix's blocks. SUNDIALS sets the tolerance, the weights and
/// the guess, in place of those in `options`. A solve that misses the tolerance is a recoverable
/// failure, SUNLS_CONV_FAIL. Its count of iterations is that of the slowest block.
Owned<SUNLinearSolver> make_krylov(SUNMatrix matrix, const batched::KrylovOptions& options = {});

/// The batched solver within, whose `status` and `failures` say which blocks failed in the last
/// call. Throws unless `make_lu` or `make_krylov` made `solver`.
const batched::Batch<Real>& batch(SUNLinearSolver solver);

}  // namespace breccia::sun
