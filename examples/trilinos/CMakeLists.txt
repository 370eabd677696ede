breccia_program(breccia-belos belos.cpp)
target_link_libraries(breccia-belos PRIVATE breccia::trilinos Belos::all_libs)

if(TARGET breccia::stratimikos)
  breccia_program(breccia-stratimikos stratimikos.cpp)
  target_link_libraries(breccia-stratimikos PRIVATE breccia::stratimikos)
endif()
