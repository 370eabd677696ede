#include <sched.h>

#include <algorithm>
#include <breccia/core/backend.hpp>
#include <breccia/mpi/node.hpp>

namespace breccia {

NodeShare node_share(MPI_Comm comm) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int rank = 0, ranks = 1;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_size(node, &ranks);
  cpu_set_t own{}, all{};
  sched_getaffinity(0, sizeof own, &own);
  MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, node);
  MPI_Comm_free(&node);
  return {ranks, rank % std::max(gpu_count(), 1), std::max(1, std::min(CPU_COUNT(&own), CPU_COUNT(&all) / ranks))};
}

}  // namespace breccia
