#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/formats/saved_system.hpp>

namespace breccia {

/// Spreads systems that rank 0 holds whole over the ranks. Calls are collective; only rank 0's whole
/// system is read. Each rank's rows keep their order.
class Distribution {
 public:
  /// On rank 0, `ranks` has the rank of each block row.
  Distribution(std::shared_ptr<const Communicator> communicator, const std::vector<int>& ranks);

  /// This rank's rows of everything. Columns are global numbers, which run through the ranks in order,
  /// and the wells' cells are local.
  SavedSystem share(SavedSystem whole) const;
  /// A matrix with the pattern of a share. Messages name its rows as in the whole.
  template <class Scalar>
  BlockMatrix<Scalar> matrix(const HostMatrix& share, const ExecutionSpace& space = ExecutionSpace()) const;
  /// On rank 0, the vector of which each rank has its share, in the order of the whole.
  std::vector<double> gather(std::vector<double> share, int block_size) const;

 private:
  std::vector<double> share(const std::vector<double>& whole, int block_size) const;
  HostMatrix share(const HostMatrix& whole, int block_size) const;
  std::vector<Well> share(std::vector<Well> wells) const;

  std::shared_ptr<const Communicator> communicator_;
  std::vector<std::int64_t> starts_;
  std::vector<std::int64_t> own_rows_;  // in the whole
  std::vector<int> rows_;               // on rank 0: the row with each global number
};

}  // namespace breccia
