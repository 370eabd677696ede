breccia_library(breccia_precond
  amg.cpp coarse_points.cpp coarse_solver.cpp coarsening.cpp drift.cpp factor_pattern.cpp factorisation.cpp
  factorise.cpp galerkin.cpp gathered_solver.cpp interpolation.cpp ordering.cpp preconditioners.cpp pressure_probe.cpp
  pressure_system.cpp schedule.cpp well_pressure.cpp)
target_link_libraries(breccia_precond PUBLIC breccia_core)
