# What needs no Kokkos is kept from the GPU compiler.
breccia_library(breccia_waterflood_host lists.cpp rock_file.cpp rock_generator.cpp tile.cpp wells.cpp)

breccia_library(breccia_waterflood flood.cpp model.cpp scenario.cpp well_model.cpp well_terms.cpp)
target_link_libraries(breccia_waterflood PUBLIC breccia_waterflood_host breccia_core breccia_cli)

breccia_program(breccia-waterflood main.cpp)
target_link_libraries(breccia-waterflood PRIVATE breccia_waterflood breccia::breccia)
