# Sanitized and cross builds look for no Python, and their speed would mean nothing.
if(NOT Python3_Interpreter_FOUND)
  return()
endif()

configure_file(lapse_bench.in lapse_bench @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
add_custom_target(lapse_bench ALL)
foreach(target cpu_tool nvtx_in_tool lapse_cli timer_tool trace_tool nvtx_tool cupti_tool multi_tool lapse_python)
  if(TARGET ${target})
    add_dependencies(lapse_bench ${target})
  endif()
endforeach()

# Shared, for Python and for outside programs.
add_library(bench_sampler SHARED sampler.c)
target_include_directories(bench_sampler PUBLIC ${PROJECT_SOURCE_DIR}/lib)
lapse_add_test_module(bench_empty_tool empty_tool.c)
lapse_add_test_module(bench_foreign_tool empty_tool.c)
target_compile_definitions(bench_foreign_tool PRIVATE FOREIGN)
add_dependencies(lapse_bench bench_empty_tool bench_foreign_tool)

function(add_bench_program name source)
  lapse_add_test_program(${name} ${source})
  target_link_libraries(${name} PRIVATE bench_sampler ${ARGN})
  add_dependencies(lapse_bench ${name})
endfunction()

add_bench_program(bench_timed timed.c)
add_bench_program(bench_c calls.c lapse::lapse Threads::Threads)
add_bench_program(bench_disabled calls.c lapse::headers Threads::Threads)
target_compile_definitions(bench_disabled PRIVATE LAPSE_DISABLE)
add_bench_program(bench_cold cold.c lapse::lapse ${CMAKE_DL_LIBS})
lapse_add_test_module(bench_counter_tool counter_tool.c)
target_include_directories(bench_counter_tool PRIVATE ${PROJECT_SOURCE_DIR}/lib)
add_dependencies(lapse_bench bench_counter_tool)
add_bench_program(bench_footprint footprint.c lapse::lapse Threads::Threads)
add_bench_program(bench_stolen stolen.c)
if(NVTX_INCLUDE_DIR)
  add_bench_program(bench_nvtx nvtx_calls.c ${CMAKE_DL_LIBS})
  target_include_directories(bench_nvtx SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
endif()
add_bench_program(bench_cpp calls.cpp lapse::lapse)
if(TARGET lapse_fortran)
  add_bench_program(bench_fortran calls.f90 lapse::fortran)
endif()

find_path(KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
find_library(KOKKOS_LIBRARY trilinos_kokkoscore)
if(KOKKOS_INCLUDE_DIR AND KOKKOS_LIBRARY)
  add_bench_program(bench_kokkos kokkos_calls.cpp ${KOKKOS_LIBRARY})
  target_include_directories(bench_kokkos SYSTEM PRIVATE ${KOKKOS_INCLUDE_DIR})
endif()

# Judges no speed: only that the cases run, and that the tools record every call.
add_test(NAME Bench.CasesRunAndAreRecorded
         COMMAND ${CMAKE_CURRENT_BINARY_DIR}/lapse_bench --smoke sources state design targets events)
set_tests_properties(Bench.CasesRunAndAreRecorded PROPERTIES LABELS bench TIMEOUT 600)
