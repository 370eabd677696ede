find_package(KokkosKernels REQUIRED HINTS ${Kokkos_ROOT} ${Kokkos_DIR}/..)

breccia_test(core block_matrix_test.cpp crs_matrix_test.cpp kernels_test.cpp)
target_link_libraries(test-core PRIVATE breccia_core breccia_test_support Kokkos::kokkoskernels)
