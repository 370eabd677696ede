#pragma once

#include <breccia/formats/sparse_matrix.hpp>

namespace breccia {

/// Compressed rows: row i has the entries [offsets(i), offsets(i + 1)) of the columns and the values.
/// Within a row they may come in any order, and those in one column stand for their sum.
template <class Scalar>
class Csr : public SparseMatrix<Scalar> {
 public:
  /// Copies and checks the arrays, which may be on the host or the device.
  Csr(int height, int width, Span<const int> offsets, Span<const int> columns, Span<const Scalar> values,
      const ExecutionSpace& space = ExecutionSpace());
  /// Shares arrays that are known to be valid.
  Csr(const ExecutionSpace& space, const CompressedRows& pattern, const Vector<Scalar>& values)
      : SparseMatrix<Scalar>(space, pattern.rows, pattern.width, pattern.entries(), values), pattern_(pattern) {}

  const CompressedRows& pattern() const { return pattern_; }
  /// y = A x.
  void apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const;

 private:
  CompressedRows pattern_;
};

/// The same matrix with ascending columns and no duplicates, as every `to_csr` gives it.
template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Csr<Scalar>& matrix);

}  // namespace breccia
