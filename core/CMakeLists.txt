# Apart from Kokkos, for the file readers and the partitioner.
breccia_library(breccia_host host_threads.cpp sparse_lu.cpp well.cpp well_parts.cpp)
target_link_libraries(breccia_host PRIVATE OpenMP::OpenMP_CXX SuiteSparse::UMFPACK)

breccia_library(breccia_core
  backend.cpp block_matrix.cpp communicator.cpp diagnosis.cpp ferry.cpp halo.cpp pattern.cpp redistribution.cpp row_split.cpp
  spmv.cpp system.cpp vector_kernels.cpp well_inverse.cpp well_kernels.cpp well_layout.cpp wells.cpp)
target_link_libraries(breccia_core PUBLIC Kokkos::kokkos breccia_host PRIVATE SuiteSparse::KLU)

# Kokkos keeps global state, so shared libraries must not each take their own pieces of a static one.
if(BUILD_SHARED_LIBS AND TARGET Kokkos::kokkoscore)
  set(static_kokkos $<STREQUAL:$<TARGET_PROPERTY:Kokkos::kokkoscore,TYPE>,STATIC_LIBRARY>)
  target_link_options(breccia_core PRIVATE
    $<${static_kokkos}:LINKER:--whole-archive,$<TARGET_FILE:Kokkos::kokkoscore>,--no-whole-archive>)
endif()
