#pragma once

#include <breccia/core/wells.hpp>
#include <breccia/precond/csr.hpp>

namespace breccia {

/// The wells' part of CPR's pressure system: an unknown for each, after those of the cells.
///
/// Raise every cell's pressure by 1, and let the wells respond. A cell is coupled to a well by what
/// that response adds to its pressure equation, u_i. The well's row makes its unknown the mean of
/// its cells' pressures, weighted by |u_i|. So the row sums are those of the true operator, under
/// any control and without knowing which of a well's unknowns is a pressure: a well on rate control
/// floats with its cells, and one on pressure control drops out. Calls are collective.
template <class Real>
class WellPressure {
 public:
  /// The wells must outlive it, and keep their layout.
  WellPressure(const ExecutionSpace& space, const Pattern& cells, const Halo& cell_halo, const Wells& wells);

  /// A cell's row has its entries from `cells`, and then one for each contact. A well's row has the
  /// diagonal, and then one for each contact on any rank; away from its home rank, the diagonal alone.
  const Pattern& pattern() const { return pattern_; }
  const Halo& halo() const { return halo_; }
  const WellContacts& contacts() const { return wells_.contacts(); }

  /// Fills in the wells' entries of the matrix and, in the cells' rows, the columns behind them.
  void update(int pressure_index, double scale, const Real* weights, const Csr<Real>& matrix,
              const Vector<Real>& columns) const;

 private:
  ExecutionSpace space_;
  const Wells& wells_;
  Pattern pattern_;
  Halo halo_;
  Halo contacts_;           // with ghosts for the other ranks' contacts of the wells at home here
  Indices well_contacts_;   // the contact behind each entry of the wells' rows
  Vector<Real> strengths_;  // |u| of each contact
};

}  // namespace breccia
