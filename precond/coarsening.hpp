#pragma once

#include <breccia/core/halo.hpp>
#include <breccia/precond/csr.hpp>
#include <cstdint>

namespace breccia {

/// A division of a level's rows into coarse and fine points.
struct Splitting {
  /// In `coarse_index`: a point that interpolates, and one that smoothing alone resolves. They
  /// differ from the columns of Interpolation's unused slots.
  static constexpr int fine = -10, isolated = -11;

  int coarse_rows = 0;          ///< On this rank.
  Indices coarse_index;         ///< Each row's row on the next level, or one of the above; with room for ghosts.
  Vector<std::uint8_t> strong;  ///< For each entry, whether its row depends strongly on its column.
};

/// Picks coarse points as a parallel independent set (PMIS), for a matrix with a positive
/// diagonal. Collective. The points chosen depend on the matrix alone, not on threads or ranks.
template <class Real>
Splitting coarsen(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, bool finest);

}  // namespace breccia
