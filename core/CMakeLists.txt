breccia_library(breccia_core backend.cpp block_matrix.cpp communicator.cpp diagnosis.cpp halo.cpp pattern.cpp spmv.cpp vector_kernels.cpp)
target_link_libraries(breccia_core PUBLIC Kokkos::kokkos)
