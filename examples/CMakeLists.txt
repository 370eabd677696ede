add_subdirectory(waterflood)

breccia_program(breccia-first-solve first_solve.cpp)
target_link_libraries(breccia-first-solve PRIVATE breccia::breccia)
