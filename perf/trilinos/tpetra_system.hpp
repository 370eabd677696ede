#pragma once

#include <Tpetra_BlockCrsMatrix.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <breccia/core/block_matrix.hpp>
#include <breccia/interop/trilinos/types.hpp>
#include <vector>

namespace breccia::perf {

/// Tpetra matrices on the pattern of a BlockMatrix on one rank. Values are in the BlockMatrix's order.
class TpetraMatrix {
 public:
  /// `blocks` asks for a BlockCrsMatrix rather than a CrsMatrix.
  TpetraMatrix(int block_size, std::vector<int> offsets, std::vector<int> columns, bool blocks);

  void set_values(const std::vector<double>& values) const;
  const Teuchos::RCP<trilinos::RowMatrix>& get() const { return matrix_; }

 private:
  /// Calls `visit(row, column, index of the value)` for each entry of the graph.
  template <class Visit>
  void for_each_entry(const Visit& visit) const;

  int block_size_, ids_per_block_;
  std::vector<int> offsets_, columns_;
  Teuchos::RCP<trilinos::RowMatrix> matrix_;
};

/// Multiplies each block row by the inverse of its diagonal block, and returns those inverses.
std::vector<double> scale_rows(int block_size, const std::vector<int>& offsets, const std::vector<int>& columns,
                               std::vector<double>& values);

}  // namespace breccia::perf
