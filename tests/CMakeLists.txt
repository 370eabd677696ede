find_package(GTest REQUIRED)

# Optimising the tests' own code takes longer than it saves. The reference arithmetic is exempt.
add_subdirectory(support)
string(REPLACE -O3 -O0 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

breccia_library(breccia_test_main main.cpp)
target_link_libraries(breccia_test_main PUBLIC Kokkos::kokkos GTest::gtest GTest::gmock)

set(BRECCIA_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
  "Folder with data/ and bench/; tests that need them skip where it is absent")

# breccia_test(NAME SOURCE...) adds a GoogleTest program, test-NAME, that starts Kokkos.
function(breccia_test name)
  breccia_program(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE breccia_test_main)
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "OMP_PROC_BIND=false")
endfunction()

# Open MPI must be told to run as root, on more ranks than cores, and on cores that others share. It also leaks.
set(mpi_environment OMP_NUM_THREADS=1 OMP_PROC_BIND=false OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none LSAN_OPTIONS=detect_leaks=0)

# breccia_mpi_test(NAME RANKS PROGRAM ARGUMENT...) adds a test that runs a program under the launcher.
function(breccia_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${mpi_environment}")
endfunction()

foreach(folder core precond solvers solvers/batched robustness formats cli mpi interop/c examples docs)
  add_subdirectory(${folder})
endforeach()
if(BRECCIA_SUNDIALS)
  add_subdirectory(interop/sundials)
endif()
if(BRECCIA_TRILINOS)
  add_subdirectory(interop/trilinos)
endif()

add_test(NAME include-direction
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/include_direction.cmake)
