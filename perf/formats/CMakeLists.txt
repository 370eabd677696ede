breccia_program(breccia-perf-read read_file.cpp)
target_link_libraries(breccia-perf-read PRIVATE breccia_files)

breccia_program(breccia-perf-formats main.cpp matrices.cpp ../profile.cpp)
target_link_libraries(breccia-perf-formats PRIVATE breccia::formats)
if("CUDA" IN_LIST Kokkos_DEVICES)
  target_sources(breccia-perf-formats PRIVATE cusparse_rivals.cpp ../cusparse_product.cpp)
  # The conversions to and from block CSR are deprecated, but cuSPARSE has no others.
  target_compile_definitions(breccia-perf-formats PRIVATE BRECCIA_PERF_CUSPARSE DISABLE_CUSPARSE_DEPRECATED)
  target_link_libraries(breccia-perf-formats PRIVATE CUDA::cusparse)
  target_link_options(breccia-perf-formats PRIVATE LINKER:--wrap=cudaMalloc LINKER:--wrap=cudaFree)
endif()
