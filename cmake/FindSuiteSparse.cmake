# Defines SuiteSparse::UMFPACK and SuiteSparse::KLU. SuiteSparse ships no CMake package before version 7.
find_path(SuiteSparse_INCLUDE_DIR umfpack.h PATH_SUFFIXES suitesparse)
find_library(UMFPACK_LIBRARY umfpack)
find_library(KLU_LIBRARY klu)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(SuiteSparse REQUIRED_VARS UMFPACK_LIBRARY KLU_LIBRARY SuiteSparse_INCLUDE_DIR)

foreach(name UMFPACK KLU)
  if(SuiteSparse_FOUND AND NOT TARGET SuiteSparse::${name})
    add_library(SuiteSparse::${name} UNKNOWN IMPORTED)
    set_target_properties(SuiteSparse::${name} PROPERTIES
      IMPORTED_LOCATION ${${name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${SuiteSparse_INCLUDE_DIR})
  endif()
endforeach()
