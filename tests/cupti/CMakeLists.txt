if(NOT TARGET cupti_tool)
  # The CUDA Toolkit is not a package that ./run installs, so its absence fails nothing.
  lapse_add_tests(cupti absent_test.cpp fixture_test.cpp)
  add_dependencies(cupti_tests lapse_cli)
  return()
endif()

# The mocks have the real libraries' sonames, so the tool finds them already loaded.
function(add_mock target name version)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version})
  target_compile_definitions(${target} PUBLIC
    _GNU_SOURCE $<TARGET_PROPERTY:lapse_cuda,INTERFACE_COMPILE_DEFINITIONS>)
  target_link_libraries(${target} PUBLIC lapse_cuda Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
get_target_property(cuda_major lapse_cuda CUDA_MAJOR)
add_mock(mock_cupti cupti ${cuda_major} mock_activity.c mock_cupti.c mock_profiler.c)
if(LAPSE_SANITIZE)
  target_compile_definitions(mock_cupti PRIVATE SANITIZED=1)
endif()
add_mock(mock_driver cuda 1 mock_driver.c)
target_link_libraries(mock_driver PUBLIC mock_cupti)

lapse_add_test_program(gpu_script gpu_script.c)
target_link_libraries(gpu_script PRIVATE lapse mock_driver)
target_link_options(gpu_script PRIVATE LINKER:--no-as-needed)
lapse_add_test_program(without_gpu without_gpu.c)
target_link_libraries(without_gpu PRIVATE lapse)

lapse_add_tests(cupti
  attribution_test.cpp counters_test.cpp fixture_test.cpp life_test.cpp metrics_test.cpp
  rules_test.cpp timeline_test.cpp)
target_compile_definitions(cupti_tests PRIVATE
  HAS_COUNTERS=$<BOOL:$<TARGET_PROPERTY:lapse_cuda,HAS_COUNTERS>>)
add_dependencies(cupti_tests cupti_tool timer_tool trace_tool lapse_cli gpu_script without_gpu)

find_path(KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
find_library(KOKKOS_LIBRARY trilinos_kokkoscore)
if(KOKKOS_INCLUDE_DIR AND KOKKOS_LIBRARY)
  lapse_add_test_program(kokkos_launches kokkos_launches.cpp)
  target_include_directories(kokkos_launches SYSTEM PRIVATE ${KOKKOS_INCLUDE_DIR})
  target_compile_options(kokkos_launches PRIVATE -O0 -fno-sanitize=all)
  target_link_libraries(kokkos_launches PRIVATE ${KOKKOS_LIBRARY} mock_driver)
  target_link_options(kokkos_launches PRIVATE LINKER:--no-as-needed)
  add_dependencies(cupti_tests kokkos_launches)
endif()
