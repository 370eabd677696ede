// An N_Vector on a Kokkos View.
#pragma once

#include <sundials/sundials_nvector.h>

#include <breccia/core/array.hpp>
#include <breccia/interop/sundials/common.hpp>
#include <cstdint>

namespace breccia::sun {

/// A vector that shares `values`. Its operations, and those of its clones, are ordered on `space`;
/// only those that return a number fence.
///
/// Operands must be breccia's vectors, of one length. Otherwise a fused operation returns an error
/// code, and the others, which have no way to, throw Error.
Owned<N_Vector> make_vector(const Vector<Real>& values, SUNContext context, const ExecutionSpace& space = {});
/// A vector of zeros.
Owned<N_Vector> make_vector(std::int64_t size, SUNContext context, const ExecutionSpace& space = {});

// These throw unless `make_vector` made the vector, or the one that it was cloned from.
const Vector<Real>& values(N_Vector vector);
const ExecutionSpace& space(N_Vector vector);

}  // namespace breccia::sun
