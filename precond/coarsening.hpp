#pragma once

#include <breccia/precond/csr.hpp>
#include <cstdint>

namespace breccia {

/// A division of a level's rows into coarse and fine points.
struct Splitting {
  /// In `coarse_index`: a point that interpolates, and one that smoothing alone resolves.
  static constexpr int fine = -1, isolated = -2;

  int coarse_rows = 0;
  Indices coarse_index;         ///< For each row, its row on the next level, or one of the above.
  Vector<std::uint8_t> strong;  ///< For each entry, whether its row depends strongly on its column.
};

/// Picks coarse points by PMIS (De Sterck, Yang and Heys, 2006), for a matrix with a positive
/// diagonal. The result depends on the matrix alone. Ghosts are never strong.
template <class Real>
Splitting coarsen(const ExecutionSpace& space, const Csr<Real>& a, bool finest);

}  // namespace breccia
