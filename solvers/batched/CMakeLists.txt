breccia_library(breccia_batched batch.cpp krylov.cpp lu.cpp)
target_link_libraries(breccia_batched PUBLIC breccia_core)
add_library(breccia::batched ALIAS breccia_batched)
# The kernels take square roots of whole vector registers, which setting errno would prevent.
target_compile_options(breccia_batched PRIVATE -fno-math-errno)
