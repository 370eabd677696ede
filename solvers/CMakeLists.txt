breccia_library(breccia_options options.cpp)

breccia_library(breccia_solvers bicgstab.cpp gmres.cpp krylov.cpp reuse_policy.cpp solver.cpp strategy.cpp)
target_link_libraries(breccia_solvers PUBLIC breccia_core breccia_options PRIVATE breccia_precond)
add_library(breccia::breccia ALIAS breccia_solvers)

add_subdirectory(batched)
