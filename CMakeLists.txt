cmake_minimum_required(VERSION 3.20)
project(lapse VERSION 0.2.0 DESCRIPTION "Profiling sections for HPC codes" LANGUAGES C)

# CMake sets this itself only from 3.21.
string(COMPARE EQUAL ${CMAKE_SOURCE_DIR} ${PROJECT_SOURCE_DIR} PROJECT_IS_TOP_LEVEL)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and the benchmark" ON)
endif()
option(LAPSE_WERROR "Treat compiler warnings as errors" OFF)
set(LAPSE_SANITIZE "" CACHE STRING "Sanitizers for all code, such as address,undefined or thread")

include(cmake/Targets.cmake)
find_package(Threads REQUIRED)
include(cmake/FindDependencies.cmake)

add_subdirectory(lib)
add_subdirectory(runtime)
add_subdirectory(tools)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
  endif()
  # The machine's Fortran compiler suits neither another processor nor clang's sanitizers.
  if(NOT CMAKE_CROSSCOMPILING AND NOT LAPSE_SANITIZE)
    check_language(Fortran)
  endif()
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()

include(cmake/Bindings.cmake)
include(cmake/Package.cmake)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
