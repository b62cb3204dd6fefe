# Debian's Kokkos, Tpetra and Belos, found by file: Trilinos's own CMake package needs all of it.
include(../host/programs.cmake)
lapse_add_tests(kokkos kokkos_test.cpp tpetra_test.cpp)
lapse_add_test_module(outline_tool ${PROJECT_SOURCE_DIR}/examples/plugin/outline_tool.c)
lapse_add_test_program(newer_host newer_host.c)
add_dependencies(kokkos_tests host_programs newer_host outline_tool lapse_cli multi_tool old_kokkos
                 timer_tool trace_tool)

find_path(KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
find_library(KOKKOS_LIBRARY trilinos_kokkoscore)
if(CMAKE_CROSSCOMPILING)
  return()
elseif(NOT KOKKOS_INCLUDE_DIR OR NOT KOKKOS_LIBRARY)
  lapse_leave_out_tests("under Kokkos" "libtrilinos-kokkos-dev")
  return()
endif()

# What Trilinos's headers do is not ours to check, and compiles fastest unoptimised.
function(add_kokkos_program name source)
  lapse_add_test_program(${name} ${source})
  target_include_directories(${name} SYSTEM PRIVATE ${KOKKOS_INCLUDE_DIR})
  target_compile_options(${name} PRIVATE -O0 -fno-sanitize=all)
  target_link_libraries(${name} PRIVATE ${KOKKOS_LIBRARY} ${ARGN})
  add_dependencies(kokkos_tests ${name})
endfunction()

add_kokkos_program(kokkos_app app.cpp)
add_kokkos_program(kokkos_mixed app.cpp lapse)
target_compile_definitions(kokkos_mixed PRIVATE CALLS_LAPSE)
target_compile_definitions(kokkos_tests PRIVATE HAVE_KOKKOS)

# MPI's own leaks and races would drown out ours.
if(LAPSE_SANITIZE)
  return()
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_program(MPI_CXX_COMPILER mpicxx.openmpi) # the MPI that Debian's Trilinos is built with
find_package(MPI QUIET COMPONENTS CXX)
set(libraries MPI::MPI_CXX)
foreach(name belostpetra belos tpetra teuchoskokkoscompat teuchoscomm teuchosparameterlist
             teuchosnumerics teuchoscore kokkoskernels)
  find_library(TRILINOS_${name} trilinos_${name})
  list(APPEND libraries ${TRILINOS_${name}})
endforeach()
if(NOT MPI_CXX_FOUND OR libraries MATCHES NOTFOUND)
  lapse_leave_out_tests("of a Tpetra solve"
                        "libopenmpi-dev and libtrilinos-{kokkos-kernels,tpetra,belos,teuchos}-dev")
  return()
endif()
add_kokkos_program(tpetra_solve tpetra_solve.cpp ${libraries})
target_compile_definitions(kokkos_tests PRIVATE HAVE_TPETRA)
