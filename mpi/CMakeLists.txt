# These reach other ranks through Communicator alone, so every build has them.
breccia_library(breccia_distribution distributed_matrix.cpp distribution.cpp)
target_link_libraries(breccia_distribution PUBLIC breccia_core PRIVATE breccia_saved)
if(NOT BRECCIA_MPI)
  return()
endif()

find_package(METIS REQUIRED)

breccia_library(breccia_partition partition.cpp)
target_link_libraries(breccia_partition PRIVATE METIS::METIS)

breccia_library(breccia_mpi communicator.cpp node.cpp)
target_link_libraries(breccia_mpi PUBLIC MPI::MPI_CXX breccia_distribution breccia_partition breccia_solvers)
add_library(breccia::mpi ALIAS breccia_mpi)
