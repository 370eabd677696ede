breccia_test(batched krylov_test.cpp lu_test.cpp property_test.cpp)
target_link_libraries(test-batched PRIVATE breccia::batched breccia_test_support)
