#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/precond/csr.hpp>
#include <breccia/precond/pressure_probe.hpp>

namespace breccia {

/// The scalar system of CPR's first stage: each cell's equations, summed with weights that cancel
/// its other unknowns, and then only their pressure terms. The diagonal is made positive.
///
/// The weights cancel those unknowns in the cell's block column sum, which approximates true-IMPES.
/// Where the matrix is not conservative or that sum gives no usable pressure equation, they cancel
/// them in the diagonal block (quasi-IMPES). Sums are formed in double and rounded once.
///
/// The rows of a conservative matrix keep their sizes, which makes the system nearly symmetric. Those
/// of any other have arbitrary sizes, which coarse levels would mix, and get a diagonal of 1.
template <class Scalar, class Real>
class PressureSystem {
 public:
  PressureSystem(const BlockMatrix<Scalar>& a, const Pressure& pressure);

  /// Collective. Forms the system for `scale` A.
  void update(double scale);

  const Csr<Real>& matrix() const { return matrix_; }
  /// Block-size weights for each row.
  const Vector<Real>& weights() const { return weights_; }

  /// rhs_i = weights_i . r_i
  void restrict_to_pressure(const Scalar* r, Real* rhs) const;
  /// Row `positions[i]` of `remainder` = (r - scale A x)_i, for an x that is zero but for `pressure`.
  void subtract_pressure(const Scalar* r, const Real* pressure, const int* positions, Real* remainder) const;

 private:
  BlockMatrix<Scalar> a_;
  int index_;
  bool conservative_;
  Indices column_offsets_;      // empty for quasi-IMPES weights
  Indices column_entries_;      // the entries of A, by columns
  Vector<double> remote_sums_;  // of each column, over other ranks' rows
  Vector<Real> weights_;
  Vector<Real> pressure_columns_;  // of each block of A
  Csr<Real> matrix_;
};

}  // namespace breccia
