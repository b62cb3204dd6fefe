# find_package(lapse) gives:
#   lapse::lapse    the library, for C and C++ programs
#   lapse::static   the same, linked into the program
#   lapse::fortran  the Fortran module, if Fortran is enabled
#   lapse::headers  the headers alone, for plugins and for builds with LAPSE_DISABLE
include(${CMAKE_CURRENT_LIST_DIR}/lapse-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/lapse-fortran.cmake)
lapse_add_fortran_module(${CMAKE_CURRENT_LIST_DIR}/../../../include/lapse/lapse.f90)
