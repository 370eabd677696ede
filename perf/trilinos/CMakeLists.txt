breccia_program(breccia-perf-trilinos main.cpp muelu.cpp set_up.cpp tpetra_system.cpp
  ../c_contender.cpp ../contender.cpp ../kernels.cpp ../memory.cpp ../pass.cpp ../profile.cpp ../sequence.cpp ../systems.cpp
  ../traffic.cpp)
target_link_libraries(breccia-perf-trilinos PRIVATE
  breccia_perf_output breccia_waterflood breccia_files breccia::c breccia::trilinos MueLu::all_libs Belos::all_libs)
