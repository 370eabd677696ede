#pragma once

#include <mpi.h>

namespace breccia {

/// A rank's share of its node.
struct NodeShare {
  int ranks;    ///< On the node.
  int gpu;      ///< The device to give Kokkos: each rank has its own while there are enough.
  int threads;  ///< The node's cores over its ranks, or those that this rank is bound to if they are fewer.
};

/// Collective. Call it before starting Kokkos.
NodeShare node_share(MPI_Comm comm);

}  // namespace breccia
