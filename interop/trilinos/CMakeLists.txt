breccia_library(breccia_trilinos block_copy.cpp block_pattern.cpp operators.cpp parameters.cpp placement.cpp)
target_link_libraries(breccia_trilinos PUBLIC breccia::breccia breccia::mpi Ifpack2::all_libs)
add_library(breccia::trilinos ALIAS breccia_trilinos)

if(TARGET Stratimikos::all_libs)
  target_sources(breccia_trilinos PRIVATE stratimikos.cpp)
  target_link_libraries(breccia_trilinos PUBLIC Stratimikos::all_libs)
endif()
