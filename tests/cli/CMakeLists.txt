# The tests need NumPy and SciPy, which Debian installs for its own interpreter. One needs petsc4py,
# and skips without it.
find_program(BRECCIA_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with NumPy and SciPy")

foreach(name bad_input files petsc replay reservoirs robustness usage)
  add_test(NAME cli-${name} COMMAND ${BRECCIA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py --verbose)
  set_tests_properties(cli-${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    ENVIRONMENT "BRECCIA_PROGRAM=$<TARGET_FILE:breccia>;BRECCIA_SHARED_DIR=${BRECCIA_SHARED_DIR}")
endforeach()
