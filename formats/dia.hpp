#pragma once

#include <breccia/formats/csr.hpp>
#include <breccia/formats/padding.hpp>

namespace breccia {

struct DiaPattern {
  int height = 0;
  int width = 0;
  Indices diagonals;  ///< Each one's column minus its row, ascending.
  /// Bit d % 8 of byte (d / 8) * height + i says that diagonal d has an entry in row i, and not padding.
  Vector<std::uint8_t> stored;
  std::int64_t entries = 0;
};

/// Whole diagonals: value d * height + i is in row i and column i + diagonals(d).
template <class Scalar>
class Dia : public SparseMatrix<Scalar> {
 public:
  /// Copies and checks the arrays, which may be on the host or the device. Every place within the
  /// matrix is an entry, and the others are padding.
  Dia(int height, int width, Span<const int> diagonals, Span<const Scalar> values,
      const ExecutionSpace& space = ExecutionSpace());
  /// Shares arrays that are known to be valid.
  Dia(const ExecutionSpace& space, const DiaPattern& pattern, const Vector<Scalar>& values)
      : SparseMatrix<Scalar>(space, pattern.height, pattern.width, pattern.entries, values), pattern_(pattern) {}

  const DiaPattern& pattern() const { return pattern_; }
  /// y = A x.
  void apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const;

 private:
  DiaPattern pattern_;
};

/// Throws, before it allocates the result, if the padding would pass `padding_limit` times the entries.
template <class Scalar>
Converted<Dia<Scalar>> to_dia(const Csr<Scalar>& matrix, double padding_limit = default_padding_limit);

template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Dia<Scalar>& matrix);

}  // namespace breccia
