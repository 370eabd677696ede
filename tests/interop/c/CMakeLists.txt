breccia_test(c c_api_test.cpp)
target_link_libraries(test-c PRIVATE breccia::c breccia::breccia breccia_test_support)

# It starts Kokkos by itself. All 3 units leave through the last cell, which gives the pressures.
add_test(NAME c-example COMMAND breccia-c-example)
set_tests_properties(c-example PROPERTIES PASS_REGULAR_EXPRESSION "^cells 7.0000 6.0000 3.0000, well 8.0000")
