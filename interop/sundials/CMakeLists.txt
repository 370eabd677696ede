find_package(SUNDIALS REQUIRED)

breccia_library(breccia_sundials linear_solver.cpp matrix.cpp vector.cpp)
# The choice of integrator is the user's. Version 7 renamed the library that they share.
target_link_libraries(breccia_sundials
  PUBLIC breccia_batched SUNDIALS::$<IF:$<VERSION_LESS:${SUNDIALS_VERSION},7>,generic,core>)
add_library(breccia::sundials ALIAS breccia_sundials)
