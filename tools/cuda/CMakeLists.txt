# What cupti_tool and `lapse metrics` share. CUDA's libraries are loaded at run time, never linked.
set(cuda_hints ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH)
set(cuda_paths /usr/local/cuda /opt/cuda)
set(cuda_parts . extras/CUPTI targets/x86_64-linux targets/sbsa-linux)
list(TRANSFORM cuda_parts APPEND /include OUTPUT_VARIABLE cuda_includes)
list(TRANSFORM cuda_parts APPEND /lib OUTPUT_VARIABLE cuda_libraries)
find_path(CUDA_INCLUDE_DIR cuda.h
  HINTS ${cuda_hints} PATHS ${cuda_paths} PATH_SUFFIXES ${cuda_includes})
find_path(CUPTI_INCLUDE_DIR cupti_activity.h
  HINTS ${cuda_hints} PATHS ${cuda_paths} PATH_SUFFIXES ${cuda_includes})
find_library(CUPTI_LIBRARY cupti
  HINTS ${cuda_hints} PATHS ${cuda_paths} PATH_SUFFIXES ${cuda_libraries} lib64 extras/CUPTI/lib64)

set(cuda_major 0)
if(CUDA_INCLUDE_DIR AND CUPTI_INCLUDE_DIR AND CUPTI_LIBRARY)
  file(STRINGS ${CUDA_INCLUDE_DIR}/cuda.h cuda_version REGEX "^#define CUDA_VERSION [0-9]+")
  string(REGEX REPLACE "[^0-9]" "" cuda_version "${cuda_version}")
  math(EXPR cuda_major "0${cuda_version} / 1000")
endif()
if(cuda_major LESS 12)
  message(STATUS "cupti_tool is left out: no CUPTI of CUDA 12 or later was found. Set "
                 "CUDAToolkit_ROOT to the CUDA Toolkit's folder to build it.")
  return()
endif()

lapse_add_part(lapse_cuda library.c metric_list.c)
target_link_libraries(lapse_cuda PUBLIC lapse_support)
target_include_directories(lapse_cuda PUBLIC ..)
target_include_directories(lapse_cuda SYSTEM PUBLIC ${CUPTI_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
get_filename_component(cupti_folder ${CUPTI_LIBRARY} DIRECTORY)
target_compile_definitions(lapse_cuda PUBLIC
  CUPTI_FOLDER="${cupti_folder}" CUPTI_SONAME="libcupti.so.${cuda_major}")
set_target_properties(lapse_cuda PROPERTIES CUDA_MAJOR ${cuda_major})

if(NOT EXISTS ${CUPTI_INCLUDE_DIR}/cupti_range_profiler.h)
  message(STATUS "cupti_tool's hardware counters and `lapse metrics` are left out: this CUPTI has "
                 "no cupti_range_profiler.h, which came after CUDA 12.6.1.")
  return()
endif()
# cupti_profiler_host.h includes C++'s <string>, and uses nothing from it.
file(CONFIGURE OUTPUT for-c/string CONTENT "")
target_include_directories(lapse_cuda SYSTEM PUBLIC
  $<$<COMPILE_LANGUAGE:C>:${CMAKE_CURRENT_BINARY_DIR}/for-c>)
target_sources(lapse_cuda PRIVATE metric_plan.c)
target_compile_definitions(lapse_cuda PUBLIC LAPSE_HAS_COUNTERS)
set_target_properties(lapse_cuda PROPERTIES HAS_COUNTERS ON)
