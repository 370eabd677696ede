breccia_library(breccia_precond
  amg.cpp coarse_points.cpp coarse_solver.cpp coarsening.cpp drift.cpp factor_pattern.cpp factorisation.cpp factorise.cpp galerkin.cpp
  interpolation.cpp ordering.cpp preconditioners.cpp pressure_probe.cpp pressure_system.cpp
  schedule.cpp sparse_lu.cpp)
target_link_libraries(breccia_precond PUBLIC breccia_core PRIVATE UMFPACK::UMFPACK)
