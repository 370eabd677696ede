breccia_program(test-trilinos main.cpp maps_test.cpp operators_test.cpp spread.cpp)
target_link_libraries(test-trilinos PRIVATE breccia::trilinos breccia_test_support GTest::gtest GTest::gmock)

# Open MPI must be told to run as root, on more ranks than cores, and on cores that others share.
set(environment OMP_NUM_THREADS=1 OMP_PROC_BIND=false OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)

# trilinos_test(NAME RANKS PROGRAM ARGUMENT...) adds the test trilinos-NAME.
function(trilinos_test name ranks program)
  add_test(NAME trilinos-${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(trilinos-${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endfunction()

foreach(ranks 1 2 3 4 7)
  trilinos_test(${ranks} ${ranks} test-trilinos --gtest_brief=1)
endforeach()
trilinos_test(example 3 breccia-belos)

if(TARGET breccia::stratimikos)
  target_sources(test-trilinos PRIVATE stratimikos_test.cpp)
  target_link_libraries(test-trilinos PRIVATE breccia::stratimikos)
  foreach(role solver preconditioner)
    trilinos_test(example-${role} 2 breccia-stratimikos ${PROJECT_SOURCE_DIR}/examples/trilinos/${role}.xml)
  endforeach()
endif()
