# Finds Trilinos, whose Kokkos then serves the whole build. Defines Kokkos::kokkos,
# Kokkos::kokkoskernels, and PACKAGE::all_libs for each package found.
set(rivals)
if(BRECCIA_PERF)
  set(rivals MueLu)
endif()
# This guard makes Trilinos 13 ignore the components of every search but the first, ours or the user's.
unset(Trilinos_CONFIG_INCLUDED)
find_package(Trilinos REQUIRED COMPONENTS Kokkos Tpetra Ifpack2 Belos ${rivals} OPTIONAL_COMPONENTS Stratimikos)
unset(Trilinos_CONFIG_INCLUDED)
set(BRECCIA_MPI ON)
set(KokkosKernels_DIR ${Trilinos_DIR}/../KokkosKernels)

# Trilinos 13 describes its packages in variables, and its Kokkos target may miss the headers.
if(NOT TARGET Tpetra::all_libs)
  set_property(TARGET Kokkos::kokkos PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${Trilinos_INCLUDE_DIRS})
  foreach(package KokkosKernels Tpetra Ifpack2 Belos Stratimikos ${rivals})
    if(${package}_LIBRARIES AND NOT TARGET ${package}::all_libs)
      add_library(${package}::all_libs INTERFACE IMPORTED)
      target_link_libraries(${package}::all_libs INTERFACE ${${package}_LIBRARIES} Kokkos::kokkos)
    endif()
  endforeach()
endif()
if(NOT TARGET Kokkos::kokkoskernels)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_link_libraries(Kokkos::kokkoskernels INTERFACE KokkosKernels::all_libs)
endif()
