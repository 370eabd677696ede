breccia_library(breccia_test_distributed OBJECT distributed_test.cpp)
target_link_libraries(breccia_test_distributed
  PUBLIC breccia::breccia breccia_distribution breccia_test_support GTest::gtest GTest::gmock)

breccia_test(ranks property_test.cpp simulated_world.cpp)
target_link_libraries(test-ranks PRIVATE breccia_test_distributed breccia_test_ranks)
if(NOT BRECCIA_MPI)
  return()
endif()

breccia_program(test-mpi main.cpp mpi_test.cpp)
target_link_libraries(test-mpi PRIVATE breccia_test_distributed breccia::c breccia::mpi)

foreach(ranks 1 2 3 4 7)
  breccia_mpi_test(mpi-${ranks} ${ranks} test-mpi --gtest_brief=1)
endforeach()

add_test(NAME cli-ranks COMMAND ${BRECCIA_PYTHON} ${PROJECT_SOURCE_DIR}/tests/cli/ranks.py --verbose)
set(environment ${mpi_environment} BRECCIA_MPIEXEC=${MPIEXEC_EXECUTABLE} BRECCIA_PROGRAM=$<TARGET_FILE:breccia>
  BRECCIA_SHARED_DIR=${BRECCIA_SHARED_DIR})
set_tests_properties(cli-ranks PROPERTIES ENVIRONMENT "${environment}")
