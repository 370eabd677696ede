#pragma once

#include <breccia/precond/amg.hpp>

namespace breccia {

/// Collective. Moves a level onto every `descent.stride`th rank, and goes on with the hierarchy
/// there. The grids are chosen at the first update.
template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_gathered_solver(const ExecutionSpace& space, const Csr<Real>& a,
                                                         const Halo& halo, const Cycle& cycle, const Descent& descent);

}  // namespace breccia
