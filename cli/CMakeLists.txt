find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Apart from Kokkos, so that CLI11 and the JSON library never go through a GPU compiler.
breccia_library(breccia_console command_line.cpp config_file.cpp progress.cpp report.cpp)
target_link_libraries(breccia_console PUBLIC breccia_files breccia_options PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

# What every program that runs the solver shares.
breccia_library(breccia_cli program.cpp)
target_link_libraries(breccia_cli PUBLIC breccia_console breccia_core)
if(BRECCIA_MPI)
  target_sources(breccia_cli PRIVATE launch_mpi.cpp)
  target_link_libraries(breccia_cli PRIVATE breccia::mpi OpenMP::OpenMP_CXX)
else()
  target_sources(breccia_cli PRIVATE launch_alone.cpp)
endif()

# The commands on files, which need no Kokkos either.
breccia_library(breccia_file_commands convert.cpp info.cpp matrix_input.cpp)
target_link_libraries(breccia_file_commands PUBLIC breccia_console PRIVATE breccia_saved nlohmann_json::nlohmann_json)

breccia_program(breccia main.cpp solution_paths.cpp solve.cpp)
target_link_libraries(breccia PRIVATE breccia_cli breccia_distribution breccia_file_commands breccia_saved breccia::breccia)
