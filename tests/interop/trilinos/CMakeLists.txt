breccia_library(breccia_test_tpetra OBJECT main.cpp spread.cpp)
target_link_libraries(breccia_test_tpetra PUBLIC breccia::trilinos GTest::gtest GTest::gmock)

breccia_program(test-trilinos maps_test.cpp operators_test.cpp)
target_link_libraries(test-trilinos PRIVATE breccia_test_tpetra breccia_test_support)
if(TARGET breccia::stratimikos)
  target_sources(test-trilinos PRIVATE stratimikos_test.cpp)
  target_link_libraries(test-trilinos PRIVATE breccia::stratimikos)
endif()
