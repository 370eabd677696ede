breccia_test(precond amg_test.cpp cpr_test.cpp factorisation_test.cpp)
target_link_libraries(test-precond PRIVATE breccia_precond breccia_test_support)
