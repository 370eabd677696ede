# The same tests go through each door: the C++ classes, and the C API. tests/cli has those of the command line.
breccia_library(breccia_test_faults OBJECT faults_test.cpp lifetime_test.cpp)
target_link_libraries(breccia_test_faults PUBLIC breccia::breccia breccia_test_support GTest::gtest GTest::gmock)

breccia_test(robustness cpp_door.cpp)
target_link_libraries(test-robustness PRIVATE breccia_test_faults)
breccia_test(robustness-c c_door.cpp)
target_link_libraries(test-robustness-c PRIVATE breccia_test_faults breccia::c)

# One thread eliminates in another order than several.
set_property(TEST robustness-c APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1)

breccia_test(large large_test.cpp)
target_link_libraries(test-large PRIVATE breccia::breccia breccia_test_support)
