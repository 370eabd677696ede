// How a program was started: alone, or as one of several ranks. The build takes launch_alone.cpp or
// launch_mpi.cpp.
#pragma once

#include <breccia/core/communicator.hpp>
#include <breccia/core/well.hpp>
#include <breccia/formats/host_matrix.hpp>
#include <memory>
#include <optional>
#include <string>

namespace breccia::cli {

struct Launch {
  std::shared_ptr<const Communicator> world = serial_communicator();
  int node_ranks = 1;
  std::optional<int> gpu;  ///< This rank's, if it shares a node.
};

/// The first call starts MPI if a launcher started the program, and shares out the node's cores.
const Launch& launch();

/// Ends MPI, and returns the highest status of any rank. The lowest rank that has a complaint prints
/// it. If the others do not arrive soon, they are waiting for this one, and all are aborted.
int land(int status, const std::string& complaint);

/// The rank of each block row.
std::vector<int> choose_ranks(const HostMatrix& matrix, const std::vector<Well>& wells);

}  // namespace breccia::cli
