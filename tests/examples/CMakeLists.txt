breccia_test(waterflood model_test.cpp reference_test.cpp rock_test.cpp)
target_link_libraries(test-waterflood PRIVATE breccia_waterflood breccia_test_ranks breccia::breccia)
target_include_directories(test-waterflood SYSTEM PRIVATE ${BRECCIA_SHARED_DIR})

add_test(NAME first-solve COMMAND breccia-first-solve)
set_tests_properties(first-solve PROPERTIES PASS_REGULAR_EXPRESSION "1.000000 1.000000 1.000000 1.000000 1.000000 1.000000")
