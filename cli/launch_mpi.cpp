#include <omp.h>

#include <algorithm>
#include <array>
#include <breccia/cli/launch.hpp>
#include <breccia/core/error.hpp>
#include <breccia/mpi/communicator.hpp>
#include <breccia/mpi/node.hpp>
#include <breccia/mpi/partition.hpp>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <thread>

namespace breccia::cli {

namespace {

constexpr double patience_seconds = 10;

bool under_launcher() {
  constexpr std::array names{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PALS_RANKID"};
  return std::any_of(names.begin(), names.end(), [](const char* name) { return std::getenv(name) != nullptr; });
}

Launch start() {
  if (!under_launcher()) return {};
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  const NodeShare share = node_share(MPI_COMM_WORLD);
  if (std::getenv("OMP_NUM_THREADS") == nullptr) omp_set_num_threads(share.threads);
  Launch launched{mpi_communicator(MPI_COMM_WORLD), share.ranks, share.gpu};
  if (launched.world->rank() > 0) {  // rank 0 speaks for all
    if (std::freopen("/dev/null", "w", stdout) == nullptr) fail("cannot open /dev/null");
    std::cerr.setstate(std::ios::badbit);
  }
  return launched;
}

}  // namespace

const Launch& launch() {
  static const Launch launched = start();
  return launched;
}

int land(int status, const std::string& complaint) {
  const int rank = launch().world->rank(), ranks = launch().world->size();
  std::array<int, 2> worst{status, complaint.empty() ? 0 : ranks - rank};
  if (under_launcher()) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, worst.data(), 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
    const double deadline = MPI_Wtime() + patience_seconds;
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
      if (!complaint.empty() && MPI_Wtime() > deadline) {
        std::fprintf(stderr, "rank %d: %s", rank, complaint.c_str());
        MPI_Abort(MPI_COMM_WORLD, status);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  if (worst[1] == ranks - rank) std::fputs(complaint.c_str(), stderr);
  if (under_launcher()) MPI_Finalize();
  return worst[0];
}

std::vector<int> choose_ranks(const HostMatrix& matrix, const std::vector<Well>& wells) {
  return partition(matrix, launch().world->size(), wells);
}

}  // namespace breccia::cli
