// A matrix from each rank's rows, with global ids for columns. Calls are collective.
#pragma once

#include <breccia/core/block_matrix.hpp>

namespace breccia {

/// Ids run from 0 through the ranks' rows, in order. A rank may have no rows. Values, b and x are
/// then those of the rank's own rows, as in serial.
template <class Scalar>
BlockMatrix<Scalar> distributed_matrix(const std::shared_ptr<const Communicator>& communicator, int block_size,
                                       const OffsetList& row_offsets, const IdList& columns,
                                       const ExecutionSpace& space = ExecutionSpace());

/// The same with any distinct ids, one in `rows` for each of this rank's. Messages name rows by them.
template <class Scalar>
BlockMatrix<Scalar> distributed_matrix(const std::shared_ptr<const Communicator>& communicator, int block_size,
                                       const OffsetList& row_offsets, const IdList& columns, const IdList& rows,
                                       const ExecutionSpace& space = ExecutionSpace());

}  // namespace breccia
