find_package(SUNDIALS REQUIRED)
find_package(nlohmann_json REQUIRED)

# What needs no Kokkos is kept from the GPU compiler.
breccia_library(breccia_brusselator_host output.cpp reactors.cpp)
target_link_libraries(breccia_brusselator_host PRIVATE nlohmann_json::nlohmann_json)

breccia_library(breccia_brusselator integration.cpp)
target_link_libraries(breccia_brusselator PUBLIC breccia_brusselator_host breccia::sundials PRIVATE SUNDIALS::cvode)

breccia_program(breccia-brusselator main.cpp)
target_link_libraries(breccia-brusselator PRIVATE breccia_brusselator breccia_cli)
