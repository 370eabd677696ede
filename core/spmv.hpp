#pragma once

#include <breccia/core/block_matrix.hpp>

namespace breccia {

/// y = scale (b - A x) on the given rows, with sums held in `Sum`. A null `b` stands for zero.
/// The ghosts that they read must be current.
template <class Sum, class Scalar>
void spmv(const BlockMatrix<Scalar>& a, const Rows& rows, const Scalar* x, const Scalar* b, double scale, Scalar* y);

}  // namespace breccia
