#pragma once

#include <breccia/core/block_matrix.hpp>

namespace breccia {

/// y = scale (b - A x) on this rank's rows, with sums held in `Sum`. A null `b` stands for zero.
/// The ghosts of x must be current.
template <class Sum, class Scalar>
void spmv(const BlockMatrix<Scalar>& a, const Scalar* x, const Scalar* b, double scale, Scalar* y);

}  // namespace breccia
