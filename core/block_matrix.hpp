#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/ferry.hpp>
#include <breccia/core/halo.hpp>
#include <breccia/core/index_list.hpp>
#include <breccia/core/operator.hpp>
#include <breccia/core/pattern.hpp>
#include <breccia/core/row_split.hpp>
#include <optional>
#include <vector>

namespace breccia {

/// A square block-sparse matrix in compressed rows, with row-major blocks and 0-based indices.
/// Columns may come in any order within a row; a repeated one is refused. The pattern is copied,
/// and fixed. Like a View, a copy of a BlockMatrix shares its values.
template <class Scalar>
class BlockMatrix final : public Operator<Scalar> {
 public:
  /// A matrix on one rank. All work on it is ordered on `space`. Its values start as zero.
  BlockMatrix(int block_size, const OffsetList& row_offsets, const IndexList& columns,
              const ExecutionSpace& space = ExecutionSpace());
  /// Collective: this rank's rows of a distributed matrix; columns are numbered as in `halo`.
  BlockMatrix(int block_size, const OffsetList& row_offsets, const IndexList& columns, Halo halo,
              const ExecutionSpace& space = ExecutionSpace());

  /// A copy of a square KokkosSparse::CrsMatrix, with block size 1.
  template <class CrsMatrix, class = decltype(CrsMatrix::graph)>
  explicit BlockMatrix(const CrsMatrix& matrix, const ExecutionSpace& space = ExecutionSpace())
      : BlockMatrix(1, matrix.graph.row_map, matrix.graph.entries, space) {
    if (matrix.numCols() != matrix.numRows())
      fail("the matrix is ", matrix.numRows(), " x ", matrix.numCols(), ", not square");
    set_values(matrix.values);
  }

  /// The same matrix, with its work ordered on another instance.
  BlockMatrix on(const ExecutionSpace& space) const {
    BlockMatrix copy = *this;
    copy.space_ = space;
    return copy;
  }

  const ExecutionSpace& space() const override { return space_; }
  const Halo& halo() const override { return halo_; }
  int block_size() const override { return block_size_; }
  int block_rows() const { return pattern_.rows; }
  const Pattern& pattern() const { return pattern_; }
  /// The entry that holds each row's diagonal block. Throws, naming the row, if one has none.
  const Indices& diagonal_entries() const;

  /// The blocks, in the order of the columns given. Assemble into it, or call `set_values`.
  const Vector<Scalar>& values() const { return values_; }
  /// Collective. Copies all values from the host or the device. The source may be reused on return.
  void set_values(Span<const Scalar> values);
  /// The time that all calls of `set_values` have taken.
  double upload_seconds() const { return uploads_->seconds; }
  Ferry& ferry() const { return uploads_->ferry; }

  void apply(const Vector<Scalar>& x, const Vector<Scalar>& y) const override;
  void residual(const Vector<const Scalar>& b, const Vector<Scalar>& x, double scale,
                const Vector<Scalar>& r) const override;

 private:
  struct Uploads {
    Ferry ferry;
    double seconds = 0;
  };

  ExecutionSpace space_;
  int block_size_;
  Halo halo_;
  Pattern pattern_;
  RowSplit split_;
  Indices diagonal_entries_;
  std::optional<std::int64_t> row_without_diagonal_;
  Vector<Scalar> values_;
  std::shared_ptr<Uploads> uploads_ = std::make_shared<Uploads>();
};

}  // namespace breccia
