#pragma once

#include <breccia/core/system.hpp>
#include <memory>

namespace breccia {

/// The exact inverse of a system, wells included, from UMFPACK on rank 0's host. As a preconditioner
/// it gets iterative refinement, and the check of the true residual. The system must outlive it.
template <class Scalar>
std::unique_ptr<Preconditioner<Scalar>> make_direct(const System<Scalar>& system);

}  // namespace breccia
