#pragma once

#include <Teuchos_RCP.hpp>
#include <Tpetra_RowGraph_fwd.hpp>
#include <breccia/core/block_matrix.hpp>
#include <breccia/interop/trilinos/placement.hpp>
#include <breccia/interop/trilinos/types.hpp>
#include <optional>
#include <tuple>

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

  /// A graph's column, domain and range maps, its columns' address and number, and the unknowns behind an id.
  using Identity = std::tuple<Teuchos::RCP<const Map>, Teuchos::RCP<const Map>, Teuchos::RCP<const Map>, const void*,
                              std::size_t, int>;

 private:
  BlockCopy(const RowMatrix& source, BlockMatrix<double> matrix, Placement values, Placement domain, Placement range);

  Teuchos::RCP<const Tpetra::RowGraph<>> graph_;  // so that no other graph gets its address
  Identity identity_;
  BlockMatrix<double> matrix_;
  Placement values_, domain_, range_;
};

}  // namespace breccia::trilinos
