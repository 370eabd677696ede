breccia_library(breccia_test_distributed OBJECT distributed_test.cpp)
target_link_libraries(breccia_test_distributed
  PUBLIC breccia::breccia breccia_distribution breccia_test_support GTest::gtest GTest::gmock)

breccia_test(ranks simulated_world.cpp)
target_link_libraries(test-ranks PRIVATE breccia_test_distributed breccia_test_ranks)
if(NOT BRECCIA_MPI)
  return()
endif()

breccia_program(test-mpi main.cpp mpi_test.cpp)
target_link_libraries(test-mpi PRIVATE breccia_test_distributed breccia::c breccia::mpi)

# Open MPI must be told to run as root, and on more ranks than cores.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_hwloc_base_binding_policy=none OMP_PROC_BIND=false)
foreach(ranks 1 2 3 4 7)
  add_test(NAME mpi-${ranks}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test-mpi> --gtest_brief=1)
  set_tests_properties(mpi-${ranks} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment};OMP_NUM_THREADS=1")
endforeach()

add_test(NAME cli-ranks COMMAND ${BRECCIA_PYTHON} ${PROJECT_SOURCE_DIR}/tests/cli/ranks.py --verbose)
list(APPEND environment OMP_NUM_THREADS=1 BRECCIA_MPIEXEC=${MPIEXEC_EXECUTABLE} BRECCIA_PROGRAM=$<TARGET_FILE:breccia>
  BRECCIA_SHARED_DIR=${BRECCIA_SHARED_DIR})
set_tests_properties(cli-ranks PROPERTIES ENVIRONMENT "${environment}")
