# The installed package: libraries, headers, programs, a CMake package, and a pkg-config file for C.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/breccia)

# Each comes before those that it calls, as a static link needs.
set(libraries "")
foreach(name stratimikos trilinos sundials c mpi partition distribution batched solvers precond formats saved files
    options core host)
  if(TARGET breccia_${name})
    list(APPEND libraries breccia_${name})
    set_target_properties(breccia_${name} PROPERTIES EXPORT_NAME ${name}
      INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endif()
endforeach()
set_target_properties(breccia_solvers PROPERTIES EXPORT_NAME breccia)
add_custom_target(breccia_libraries DEPENDS ${libraries})
install(TARGETS ${libraries} EXPORT breccia INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT breccia NAMESPACE breccia:: FILE brecciaTargets.cmake DESTINATION ${package_dir})

foreach(program breccia breccia-waterflood breccia-brusselator)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES
      INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}" INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program})
  endif()
endforeach()

set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/breccia)
install(DIRECTORY core formats interop mpi solvers DESTINATION ${header_dir} FILES_MATCHING REGEX "\\.h(pp)?$")
install(FILES breccia.hpp DESTINATION ${header_dir})
install(FILES ${PROJECT_BINARY_DIR}/generated/breccia/core/config.hpp DESTINATION ${header_dir}/core)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

configure_file(cmake/brecciaConfig.cmake.in brecciaConfig.cmake @ONLY)
write_basic_package_version_file(brecciaConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/brecciaConfig.cmake ${PROJECT_BINARY_DIR}/brecciaConfigVersion.cmake
  cmake/FindMETIS.cmake cmake/FindSuiteSparse.cmake cmake/KokkosFromTrilinos.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()

# pkg-config cannot look for Kokkos and the rest, so it names the files that this build used.
if(NOT TARGET Kokkos::kokkoscore)  # as in Trilinos 13
  return()
endif()
list(FILTER libraries EXCLUDE REGEX "stratimikos|trilinos|sundials|batched")
list(TRANSFORM libraries PREPEND -l)
set(others $<TARGET_FILE:Kokkos::kokkoscore> ${UMFPACK_LIBRARY} ${KLU_LIBRARY} -lz ${OpenMP_CXX_LIBRARIES} -lstdc++ -lm -ldl)
if(BRECCIA_MPI)
  list(APPEND others ${MPI_CXX_LIBRARIES})
endif()
if("CUDA" IN_LIST Kokkos_DEVICES)
  find_package(CUDAToolkit REQUIRED)
  list(APPEND others $<TARGET_FILE:CUDA::cudart> -lcuda)
elseif("HIP" IN_LIST Kokkos_DEVICES)
  list(APPEND others -lamdhip64)
endif()
list(JOIN libraries " " libraries)
list(JOIN others " " others)
file(RELATIVE_PATH up /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
file(GENERATE OUTPUT breccia.pc CONTENT "prefix=\${pcfiledir}/${up}

Name: breccia
Description: ${PROJECT_DESCRIPTION}, for C
Version: ${PROJECT_VERSION}
Cflags: -I\${prefix}${CMAKE_INSTALL_INCLUDEDIR}
Libs: -L\${prefix}${CMAKE_INSTALL_LIBDIR} ${libraries} ${others}
")
install(FILES ${PROJECT_BINARY_DIR}/breccia.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
