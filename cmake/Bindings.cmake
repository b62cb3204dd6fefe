# The Fortran module and the Python package. The C++ header needs no build.
include(cmake/lapse-fortran.cmake)
lapse_add_fortran_module(${PROJECT_SOURCE_DIR}/include/lapse/lapse.f90)

# An interpreter built without sanitizers cannot load a library built with them.
if(NOT CMAKE_CROSSCOMPILING AND NOT LAPSE_SANITIZE)
  find_package(Python3 3.10 QUIET COMPONENTS Interpreter Development.Module)
endif()
# A free-threaded Python, such as cpython-313t, has no stable ABI.
if(Python3_FOUND AND NOT Python3_SOABI MATCHES "[0-9]t")
  add_subdirectory(runtime/python)
else()
  message(STATUS "Leaving out the Python package: it needs Python 3.10 or later, with its headers.")
endif()
