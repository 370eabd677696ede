breccia_library(breccia_test_support host_system.cpp host_wells.cpp)
target_link_libraries(breccia_test_support PRIVATE SuiteSparse::UMFPACK)

breccia_library(breccia_test_ranks ranks.cpp)
target_link_libraries(breccia_test_ranks PUBLIC breccia_core PRIVATE GTest::gtest)
