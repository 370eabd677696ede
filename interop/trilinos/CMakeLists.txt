breccia_library(breccia_trilinos block_copy.cpp block_pattern.cpp operators.cpp parameters.cpp placement.cpp)
target_link_libraries(breccia_trilinos PUBLIC breccia::breccia breccia::mpi Ifpack2::all_libs)
add_library(breccia::trilinos ALIAS breccia_trilinos)

if(TARGET Stratimikos::all_libs)
  breccia_library(breccia_stratimikos stratimikos.cpp thyra_solver.cpp)
  target_link_libraries(breccia_stratimikos PUBLIC breccia::trilinos Stratimikos::all_libs)
  add_library(breccia::stratimikos ALIAS breccia_stratimikos)
endif()
