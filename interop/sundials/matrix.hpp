// A block-diagonal SUNMatrix.
#pragma once

#include <sundials/sundials_matrix.h>

#include <breccia/core/array.hpp>
#include <breccia/interop/sundials/common.hpp>
#include <breccia/solvers/batched/shape.hpp>

namespace breccia::sun {

/// Indexed by row, column and block: column-major blocks, one after another.
using Blocks = Kokkos::View<Real***, Kokkos::LayoutLeft, MemorySpace, Kokkos::MemoryUnmanaged>;

/// `block_count` dense blocks of zeros. Its operations are ordered on `space`, which must be that
/// of the vectors it meets, and return an error code for operands of another kind or shape.
Owned<SUNMatrix> make_matrix(int block_size, std::int64_t block_count, SUNContext context,
                             const ExecutionSpace& space = {});

// These throw unless `make_matrix` made the matrix, or the one that it was cloned from.
Blocks blocks(SUNMatrix matrix);
const Vector<Real>& values(SUNMatrix matrix);
const batched::Shape& shape(SUNMatrix matrix);
const ExecutionSpace& space(SUNMatrix matrix);

}  // namespace breccia::sun
