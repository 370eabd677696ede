#pragma once

#include <breccia/core/block_matrix.hpp>
#include <optional>

namespace breccia {

/// What a sample of rows says about one unknown of the blocks.
struct Pressure {
  int index = 0;
  /// Its couplings are those of diffusion, which multigrid resolves.
  bool elliptic = false;
  /// What leaves one cell's equations enters its neighbour's, so that column sums keep only the
  /// accumulation terms. Scaling each row by itself destroys this.
  bool conservative = false;
  /// It couples some rows both ways. If not, these values were no guide.
  bool evident = false;
};

/// Collective. Describes unknown `index` or, if that is unset, the one most like a pressure: the one
/// whose neighbours act on each other both ways, where an upwinded saturation acts one way. The
/// choice does not depend on the units of any row or column.
template <class Scalar>
Pressure find_pressure(const BlockMatrix<Scalar>& a, std::optional<int> index);

}  // namespace breccia
