cmake_minimum_required(VERSION 3.21)
project(lapse VERSION 0.1.0 DESCRIPTION "Profiling sections for HPC codes" LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, examples and benchmark" ON)
endif()
option(LAPSE_WERROR "Treat compiler warnings as errors" OFF)
set(LAPSE_SANITIZE "" CACHE STRING "Sanitizers for all code, such as address,undefined or thread")

include(cmake/Targets.cmake)
find_package(Threads REQUIRED)
include(cmake/FindDependencies.cmake)

add_subdirectory(runtime)
add_subdirectory(tools)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_language(CXX)
  enable_testing()
  add_subdirectory(tests)
endif()
