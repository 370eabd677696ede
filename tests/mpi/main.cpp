#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <breccia/mpi/communicator.hpp>
#include <breccia/mpi/node.hpp>
#include <breccia/tests/mpi/world.hpp>

namespace breccia::test {

void on_world(const std::function<void(const Ranks&)>& body) { body(mpi_communicator(MPI_COMM_WORLD)); }

}  // namespace breccia::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  setenv("KOKKOS_DEVICE_ID", std::to_string(breccia::node_share(MPI_COMM_WORLD).gpu).c_str(), 0);
  Kokkos::initialize(argc, argv);
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
