#pragma once

#include <algorithm>
#include <breccia/core/array.hpp>
#include <breccia/core/halo.hpp>
#include <breccia/core/operator.hpp>
#include <breccia/core/pattern.hpp>
#include <limits>
#include <optional>
#include <vector>

namespace breccia {

/// The caller's row offsets or columns: a rank-1 View on the host or the device, or a
/// std::vector, of any integer type. Holds them as ints on the host.
class IndexList {
 public:
  template <class Data, class... Properties>
  IndexList(const Kokkos::View<Data, Properties...>& view) {  // NOLINT(google-explicit-constructor)
    const Span<const typename Kokkos::View<Data, Properties...>::non_const_value_type> span(view);
    if (!on_gpu || !span.resident()) {
      assign(span.data(), span.size());
    } else {
      assign(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view).data(), span.size());
    }
  }
  template <class Integer>
  IndexList(const std::vector<Integer>& vector) {  // NOLINT(google-explicit-constructor)
    assign(vector.data(), vector.size());
  }

  const std::vector<int>& values() const { return values_; }

 private:
  template <class Integer>
  void assign(const Integer* data, std::size_t size) {
    static_assert(std::is_integral_v<Integer>, "indices are integers");
    if constexpr (!std::is_same_v<Integer, int>)
      for (std::size_t i = 0; i < size; ++i)
        if (std::uint64_t(data[i]) > std::uint64_t(std::numeric_limits<int>::max()))
          fail("index ", data[i], " at position ", i, " is outside the range 0 to 2^31 - 1");
    values_.assign(data, data + size);
  }

  std::vector<int> values_;
};

/// A square block-sparse matrix in compressed rows, with row-major blocks and 0-based indices.
/// Columns may come in any order within a row; a repeated one is refused. The pattern is copied,
/// and fixed. Like a View, a copy of a BlockMatrix shares its values.
template <class Scalar>
class BlockMatrix final : public Operator<Scalar> {
 public:
  /// A matrix on one rank. All work on it is ordered on `space`. Its values start as zero.
  BlockMatrix(int block_size, const IndexList& row_offsets, const IndexList& columns,
              const ExecutionSpace& space = ExecutionSpace());
  /// Collective: this rank's rows of a distributed matrix; columns are numbered as in `halo`.
  BlockMatrix(int block_size, const IndexList& row_offsets, const IndexList& columns, Halo halo,
              const ExecutionSpace& space = ExecutionSpace());

  /// A copy of a square KokkosSparse::CrsMatrix, with block size 1.
  template <class CrsMatrix, class = decltype(CrsMatrix::graph)>
  explicit BlockMatrix(const CrsMatrix& matrix, const ExecutionSpace& space = ExecutionSpace())
      : BlockMatrix(1, matrix.graph.row_map, matrix.graph.entries, space) {
    if (matrix.numCols() != matrix.numRows())
      fail("the matrix is ", matrix.numRows(), " x ", matrix.numCols(), ", not square");
    set_values(matrix.values);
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
  /// Copies all values from the host or the device. The source may be reused on return.
  void set_values(Span<const Scalar> values);

  void apply(const Vector<Scalar>& x, const Vector<Scalar>& y) const override;
  void residual(const Vector<const Scalar>& b, const Vector<Scalar>& x, double scale,
                const Vector<Scalar>& r) const override;

 private:
  ExecutionSpace space_;
  int block_size_;
  Halo halo_;
  Pattern pattern_;
  Indices diagonal_entries_;
  std::optional<std::int64_t> row_without_diagonal_;
  Vector<Scalar> values_;
};

}  // namespace breccia
