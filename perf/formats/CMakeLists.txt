breccia_program(breccia-perf-read read_file.cpp)
target_link_libraries(breccia-perf-read PRIVATE breccia_files)
