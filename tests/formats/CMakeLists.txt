find_package(ZLIB REQUIRED)

# Like the library that it tests, this program does without Kokkos.
breccia_program(test-files
  amgx.cpp damaged_files.cpp dumps.cpp fuzz/check_input.cpp matrix_market.cpp output_file.cpp petsc_binary.cpp
  saved_system.cpp)
target_link_libraries(test-files PRIVATE breccia_saved GTest::gmock_main ZLIB::ZLIB)
add_test(NAME files COMMAND test-files)
set_tests_properties(files PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=5;OMP_WAIT_POLICY=passive")

breccia_test(formats formats_test.cpp)
target_link_libraries(test-formats PRIVATE breccia::formats breccia::breccia)
