#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/formats/csr.hpp>
#include <breccia/formats/padding.hpp>

namespace breccia {

/// A line is one row of one block: line i of block k has the number k * block_size + i.
struct BsrPattern {
  int block_size = 1;
  CompressedRows blocks;
  /// Bit j of a line's byte says that its value j is an entry, and not padding. Empty if all are.
  Vector<std::uint8_t> stored;
  std::int64_t entries = 0;
};

/// Block CSR of any shape: compressed rows of square, row-major blocks, in the sizes that BlockMatrix has.
template <class Scalar>
class Bsr : public SparseMatrix<Scalar> {
 public:
  /// Copies and checks the arrays, which may be on the host or the device. `height` and `width` count
  /// scalars, and the offsets and columns blocks. Every value is an entry.
  Bsr(int height, int width, int block_size, Span<const int> offsets, Span<const int> columns,
      Span<const Scalar> values, const ExecutionSpace& space = ExecutionSpace());
  /// Shares arrays that are known to be valid.
  Bsr(const ExecutionSpace& space, const BsrPattern& pattern, const Vector<Scalar>& values)
      : SparseMatrix<Scalar>(space, pattern.blocks.rows * pattern.block_size, pattern.blocks.width * pattern.block_size,
                             pattern.entries, values),
        pattern_(pattern) {}

  const BsrPattern& pattern() const { return pattern_; }
  /// y = A x.
  void apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const;

 private:
  BsrPattern pattern_;
};

/// The block size must divide the height and the width. Throws, before it allocates the values, if the
/// padding would pass `padding_limit` times the entries.
template <class Scalar>
Converted<Bsr<Scalar>> to_bsr(const Csr<Scalar>& matrix, int block_size, double padding_limit = default_padding_limit);

template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Bsr<Scalar>& matrix);

// A square matrix of any format as Solver takes it, with zeros for padding.

template <class Scalar>
Converted<BlockMatrix<Scalar>> to_block_matrix(const Csr<Scalar>& matrix, int block_size = 1);

template <class Scalar>
Converted<BlockMatrix<Scalar>> to_block_matrix(const Bsr<Scalar>& matrix);

template <class Matrix>
auto to_block_matrix(const Matrix& matrix, int block_size = 1) {
  return then(to_csr(matrix), [=](const auto& csr) { return to_block_matrix(csr, block_size); });
}

}  // namespace breccia
