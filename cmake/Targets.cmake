# Headers sit beside their sources and are included as <breccia/FOLDER/...>, through a link in the
# build tree. The one generated header has a tree of its own.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/breccia)
foreach(entry breccia.hpp core precond solvers formats mpi interop cli examples perf tests)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${entry} ${PROJECT_BINARY_DIR}/include/breccia/${entry} SYMBOLIC)
endforeach()
list(JOIN BRECCIA_BLOCK_SIZES ", " block_sizes)
configure_file(${PROJECT_SOURCE_DIR}/core/config.hpp.in ${PROJECT_BINARY_DIR}/generated/breccia/core/config.hpp)

function(breccia_configure target)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${BRECCIA_WERROR}>:-Werror>)
endfunction()

# breccia_library(NAME SOURCE...) and breccia_program(NAME SOURCE...) add a target with the
# project's include paths and warnings. Under CUDA, only those that link Kokkos go through nvcc.
function(breccia_library target)
  add_library(${target} ${ARGN})
  breccia_configure(${target})
endfunction()

function(breccia_program target)
  add_executable(${target} ${ARGN})
  breccia_configure(${target})
endfunction()
