#pragma once

#include <Teuchos_RCP.hpp>
#include <breccia/core/block_matrix.hpp>
#include <breccia/interop/trilinos/placement.hpp>
#include <breccia/interop/trilinos/types.hpp>
#include <optional>

namespace breccia::trilinos {

/// A BlockMatrix that follows a Tpetra matrix, and the way between their vectors. A block row lives
/// where the range map has its first unknown. Calls are collective, and all ranks throw or none.
class BlockCopy {
 public:
  /// Whether `matrix` is a BlockCrsMatrix or a CrsMatrix.
  static bool accepts(const RowMatrix& matrix);
  /// Reads only the graph, which must be fill complete.
  static BlockCopy analyse(const RowMatrix& matrix, std::optional<int> block_size);

  /// Whether `matrix` has the very graph that was analysed.
  bool follows(const RowMatrix& matrix) const;
  /// Copies the values of such a matrix, on the device.
  void read_values(const RowMatrix& matrix) const;

  const BlockMatrix<double>& matrix() const { return matrix_; }
  /// For vectors on the Tpetra matrix's domain and range maps.
  const Placement& domain() const { return domain_; }
  const Placement& range() const { return range_; }

 private:
  BlockCopy(const RowMatrix& source, BlockMatrix<double> matrix, Placement values, Placement domain, Placement range);

  Teuchos::RCP<const CrsGraph> graph_;  // a shallow copy, so that no other graph's arrays get their addresses
  int unknowns_per_id_;
  BlockMatrix<double> matrix_;
  Placement values_, domain_, range_;
};

}  // namespace breccia::trilinos
