if("HIP" IN_LIST Kokkos_DEVICES)
  return()  # there is no rival for it
endif()

breccia_program(breccia-perf-batched main.cpp)
target_link_libraries(breccia-perf-batched PRIVATE breccia::batched breccia_cli breccia_perf_output)

if("CUDA" IN_LIST Kokkos_DEVICES)
  target_sources(breccia-perf-batched PRIVATE cublas.cpp)
  target_link_libraries(breccia-perf-batched PRIVATE CUDA::cublas)
else()
  find_library(OPENBLAS_LIBRARY openblas REQUIRED)
  target_sources(breccia-perf-batched PRIVATE openblas.cpp)
  target_link_libraries(breccia-perf-batched PRIVATE ${OPENBLAS_LIBRARY})
endif()

if(BRECCIA_SUNDIALS)
  target_sources(breccia-perf-batched PRIVATE reactors.cpp)
  target_compile_definitions(breccia-perf-batched PRIVATE BRECCIA_PERF_SUNDIALS)
  target_link_libraries(breccia-perf-batched PRIVATE breccia_brusselator)
endif()
