find_package(SUNDIALS REQUIRED)

breccia_test(sundials brusselator_test.cpp matrix_test.cpp vector_test.cpp)
target_link_libraries(test-sundials PRIVATE breccia_brusselator SUNDIALS::cvode SUNDIALS::nvecserial)

add_test(NAME brusselator COMMAND ${BRECCIA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/brusselator.py --verbose)
set_tests_properties(brusselator PROPERTIES ENVIRONMENT "BRECCIA_BRUSSELATOR=$<TARGET_FILE:breccia-brusselator>")
