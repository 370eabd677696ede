// Orders of elimination in which many rows can be worked on at once.
#pragma once

#include <breccia/core/backend.hpp>
#include <vector>

namespace breccia {

/// Which couplings a factorisation keeps: those within one of `count` equal runs of the rows.
struct Subdomains {
  int rows;
  int count = 1;

  /// Whether row i keeps column j. Columns past the last row are ghosts.
  KOKKOS_FORCEINLINE_FUNCTION bool keep(int i, int j) const {
    return j < rows && (count == 1 || std::int64_t(i) * count / rows == std::int64_t(j) * count / rows);
  }
};

/// Gives each row a stage, so that no two rows of a stage are coupled either way.
///
/// With `period` 0 the stages are the levels of the natural order, and eliminating by stages gives
/// the same factors as that order. Otherwise (at most 64) the levels wrap round after `period`
/// stages. That reverses about one coupling in `period`, so the factors stay nearly as good,
/// whatever the size of the grid; a colouring would reverse half. Only rows with at least
/// `period` neighbours may need further stages. A `colouring` takes the first free stage, in place
/// of the next level.
std::vector<int> assign_stages(const int* offsets, const int* columns, const Subdomains& subdomains, int period,
                               bool colouring = false);

struct Order {
  std::vector<int> positions;      ///< Of each row.
  std::vector<int> stage_offsets;  ///< The first position of each stage, and the number of rows.
};

/// Stage after stage, each in the order of its rows.
Order sort_by_stage(const std::vector<int>& stages);

}  // namespace breccia
