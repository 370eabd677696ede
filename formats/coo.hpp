#pragma once

#include <breccia/formats/csr.hpp>

namespace breccia {

/// A list of entries by row, by column and then as listed: entry k of this is `sources(k)` of the list.
struct RowOrder {
  CompressedRows rows;
  Indices sources;  ///< Empty if the list is sorted.
};

struct CooPattern {
  int height = 0;
  int width = 0;
  Indices rows;
  Indices columns;
  bool sorted = false;  ///< By row and then by column, with no duplicates.
  Lazy<RowOrder> order;
};

/// A list of entries in any order. Those in one place stand for their sum. The first product or
/// conversion finds their order, so that sums need no atomics and give the same bits every time.
template <class Scalar>
class Coo : public SparseMatrix<Scalar> {
 public:
  /// Copies and checks the arrays, which may be on the host or the device.
  Coo(int height, int width, Span<const int> rows, Span<const int> columns, Span<const Scalar> values,
      const ExecutionSpace& space = ExecutionSpace());
  /// Shares arrays that are known to be valid.
  Coo(const ExecutionSpace& space, const CooPattern& pattern, const Vector<Scalar>& values)
      : SparseMatrix<Scalar>(space, pattern.height, pattern.width, values.size(), values), pattern_(pattern) {}

  const CooPattern& pattern() const { return pattern_; }
  /// y = A x, or y += A x if `add`.
  void apply(const Vector<const Scalar>& x, const Vector<Scalar>& y, bool add = false) const;

 private:
  CooPattern pattern_;
};

/// A sorted list. It shares the columns and the values of a sorted `matrix`.
template <class Scalar>
Converted<Coo<Scalar>> to_coo(const Csr<Scalar>& matrix);

/// Sums duplicates in the order listed. It shares the columns and the values of a sorted `matrix`.
template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Coo<Scalar>& matrix);

}  // namespace breccia
