#pragma once

#include <breccia/core/pattern.hpp>
#include <breccia/precond/schedule.hpp>

namespace breccia {

/// Which couplings a factorisation keeps, and in what order it takes the rows.
enum class Elimination {
  diagonal,  ///< None.
  natural,   ///< All, with the factors of the matrix's own order.
  coloured,  ///< All, colour by colour.
  tuned,     ///< All, reordered a little where that lets the back end work in parallel.
};

/// The pattern of incomplete factors without fill. Rows and columns are positions in the order of
/// elimination. Couplings to ghosts are dropped, so ranks factorise independently, and so are those
/// between a rank's `subdomains`.
struct FactorPattern {
  FactorPattern(const ExecutionSpace& space, const Pattern& matrix, const Indices& diagonal_entries,
                Elimination elimination, int subdomains = 1);

  int rows = 0;
  double ordering_seconds = 0;
  Schedule schedule;
  Indices positions;  ///< Of each row of the matrix.
  /// Offsets into `columns` of each position's entries left and right of the diagonal. All left
  /// parts come first, and each part is sorted.
  Indices lower, upper;
  Indices columns;
  Indices sources;           ///< The matrix entry behind each entry.
  Indices diagonal_sources;  ///< The matrix entry behind each position's diagonal.
  Indices mirrors;           ///< For the lower entry (p, q), the upper entry (q, p), or -1.
};

}  // namespace breccia
