#pragma once

#include <breccia/core/block_matrix.hpp>
#include <functional>

namespace breccia::perf {

/// A function that orders y = A x on the matrix's space, by bsrmv, or by cusparseSpMV for blocks of 1.
/// The arguments must outlive it.
std::function<void()> cusparse_product(const BlockMatrix<double>& matrix, const Vector<double>& x,
                                       const Vector<double>& y);

}  // namespace breccia::perf
