#pragma once

#include <breccia/core/system.hpp>
#include <breccia/precond/csr.hpp>
#include <breccia/precond/pressure_probe.hpp>
#include <breccia/precond/well_pressure.hpp>

namespace breccia {

/// The scalar system of CPR's first stage: each cell's equations, summed with weights that cancel
/// its other unknowns, and then only their pressure terms. The diagonal is made positive.
///
/// The weights are the caller's or, with `column_sums`, cancel those unknowns in the cell's block
/// column sum, wells included, which approximates true-IMPES. Otherwise, or where they give no usable pressure
/// equation, they cancel them in the diagonal block (quasi-IMPES). Sums are formed in double and
/// rounded once. Each well adds a row after those of the cells.
///
/// The rows of a conservative matrix keep their sizes, which makes the system nearly symmetric. Those
/// of any other have arbitrary sizes, which coarse levels would mix, and get a diagonal of 1.
template <class Scalar, class Real>
class PressureSystem {
 public:
  /// Collective. The system must outlive it, and its wells keep their layout. `given` is empty, or
  /// has the caller's weights, which each update reads.
  PressureSystem(const System<Scalar>& system, const Pressure& pressure, bool column_sums,
                 const Vector<Scalar>& given = {});

  /// Collective. Forms the system for `scale` A.
  void update(double scale);

  const Csr<Real>& matrix() const { return matrix_; }
  const Halo& halo() const { return wells_ ? wells_->halo() : a_.halo(); }
  /// Block-size weights for each row.
  const Vector<Real>& weights() const { return weights_; }

  /// rhs_i = weights_i . r_i
  void restrict_to_pressure(const Scalar* r, Real* rhs) const;
  /// Collective. Row `positions[i]` of `remainder` = (r - scale A x)_i, for an x that is zero but for
  /// `pressure`, whose ghosts it updates.
  void subtract_pressure(const Scalar* r, Real* pressure, const int* positions, Real* remainder) const;

 private:
  BlockMatrix<Scalar> a_;
  int index_;
  bool conservative_;
  std::optional<WellPressure<Real>> wells_;
  Vector<Scalar> given_;
  Indices column_offsets_;      // empty for quasi-IMPES weights
  Indices column_entries_;      // the entries of A, by columns
  Vector<double> remote_sums_;  // of each column, over other ranks' rows
  Vector<Real> weights_;
  Csr<Real> matrix_;
  Vector<Real> pressure_columns_;  // of the block behind each entry of matrix_
  RowSplit split_;
};

}  // namespace breccia
