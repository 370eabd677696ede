breccia_test(solvers
  methods_test.cpp metrics_test.cpp ranks_test.cpp reuse_test.cpp saving_test.cpp solver_test.cpp
  tuning_test.cpp wells_test.cpp)
target_link_libraries(test-solvers PRIVATE breccia::breccia breccia_precond breccia_saved breccia_test_ranks breccia_test_support)

# One thread eliminates in another order than several.
if("OPENMP" IN_LIST Kokkos_DEVICES)
  add_test(NAME solvers-one-thread COMMAND test-solvers)
  set_tests_properties(solvers-one-thread PROPERTIES ENVIRONMENT "OMP_PROC_BIND=false;OMP_NUM_THREADS=1")
endif()
