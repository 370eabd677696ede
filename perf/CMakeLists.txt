option(BRECCIA_PERF_OPM "Time OPM's CPR too. OPM is under the GPL, and so then is the breccia-perf binary" OFF)

find_package(nlohmann_json REQUIRED)

# Apart from Kokkos, so that the JSON library never goes through a GPU compiler.
breccia_library(breccia_perf_output output.cpp)
target_link_libraries(breccia_perf_output PRIVATE breccia_files nlohmann_json::nlohmann_json)

breccia_program(breccia-perf
  c_contender.cpp contender.cpp kernels.cpp main.cpp memory.cpp pass.cpp profile.cpp sequence.cpp systems.cpp
  traffic.cpp)
target_link_libraries(breccia-perf PRIVATE breccia_perf_output breccia_waterflood breccia_distribution breccia_files breccia::breccia breccia::c)

if(BRECCIA_PERF_OPM)
  # OPM's own CMake package would search for the whole of Flow's dependencies.
  find_path(OPM_INCLUDE_DIR opm/simulators/linalg/FlexibleSolver.hpp REQUIRED)
  find_library(OPM_SIMULATORS_LIBRARY opmsimulators REQUIRED)
  find_library(DUNE_COMMON_LIBRARY dunecommon REQUIRED)
  breccia_library(breccia_perf_opm opm_cpr.cpp)
  target_include_directories(breccia_perf_opm SYSTEM PRIVATE ${OPM_INCLUDE_DIR})
  target_link_libraries(breccia_perf_opm PRIVATE ${OPM_SIMULATORS_LIBRARY} ${DUNE_COMMON_LIBRARY})

  target_sources(breccia-perf PRIVATE opm_contender.cpp)
  target_compile_definitions(breccia-perf PRIVATE BRECCIA_PERF_OPM)
  target_link_libraries(breccia-perf PRIVATE breccia_perf_opm)
endif()

if("CUDA" IN_LIST Kokkos_DEVICES)
  find_package(CUDAToolkit REQUIRED)
  target_sources(breccia-perf PRIVATE cusparse_ilu.cpp cusparse_product.cpp)
  # The block routines are deprecated, but cuSPARSE has no other block ILU0.
  target_compile_definitions(breccia-perf PRIVATE BRECCIA_PERF_CUSPARSE DISABLE_CUSPARSE_DEPRECATED)
  target_link_libraries(breccia-perf PRIVATE CUDA::cusparse)
endif()

add_subdirectory(batched)
add_subdirectory(formats)
if(BRECCIA_TRILINOS)
  add_subdirectory(trilinos)
endif()
