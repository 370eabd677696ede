breccia_library(breccia_options metrics.cpp options.cpp)

breccia_library(breccia_solvers
  adjoint.cpp blame.cpp direct.cpp gmres.cpp krylov.cpp reuse_policy.cpp saving.cpp short_recurrences.cpp solver.cpp
  stages.cpp strategy.cpp whole_system.cpp)
target_link_libraries(breccia_solvers PUBLIC breccia_core breccia_options PRIVATE breccia_precond breccia_saved)
add_library(breccia::breccia ALIAS breccia_solvers)

add_subdirectory(batched)
