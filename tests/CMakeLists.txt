option(LAPSE_REQUIRE_ALL_TESTS "Fail where tests would be left out for want of a package" OFF)
set(LAPSE_TEST_AREAS "" CACHE STRING "Folders of tests/ to build; empty for all")

function(lapse_leave_out_tests which need)
  if(LAPSE_REQUIRE_ALL_TESTS)
    message(FATAL_ERROR "The tests ${which} need ${need}.")
  endif()
  message(STATUS "Leaving out the tests ${which}: they need ${need}.")
endfunction()

if(CMAKE_CXX_COMPILER_LOADED)
  find_package(GTest CONFIG QUIET)
  find_package(nlohmann_json QUIET)
endif()
if(NOT TARGET GTest::gmock OR NOT nlohmann_json_FOUND)
  lapse_leave_out_tests("and the benchmark" "a C++ compiler, GoogleTest with gmock, and nlohmann-json")
  return()
endif()
include(GoogleTest)

# A GoogleTest executable. Its tests get the area's name as their CTest label.
function(lapse_add_tests area)
  add_executable(${area}_tests ${ARGN})
  target_link_libraries(${area}_tests PRIVATE test_support GTest::gtest_main)
  if(area STREQUAL support)
    target_precompile_headers(support_tests PRIVATE sandbox.hpp)
  else()
    target_precompile_headers(${area}_tests REUSE_FROM support_tests)
  endif()
  gtest_discover_tests(${area}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${area} TIMEOUT 600)
endfunction()

# In a cross build, tests start a program through a script that hands it to the emulator. Unlike a
# prefix on the command, that also works where a shell or `lapse run` starts it.
function(lapse_emulate target)
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
    file(GENERATE OUTPUT $<TARGET_FILE:${target}>.emulated
         CONTENT "#!/bin/sh\nexec ${emulator} '$<TARGET_FILE:${target}>' \"$@\"\n"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endif()
endfunction()
lapse_emulate(lapse_cli)

# A program for tests to run, as test_program("NAME").
function(lapse_add_test_program name)
  add_executable(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
  lapse_emulate(${name})
endfunction()

# A library for tests to load, as test_program("NAME.so").
function(lapse_add_test_module name)
  add_library(${name} MODULE ${ARGN})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
endfunction()

# First, since the areas use what it finds.
add_subdirectory(support)
file(GLOB area_lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(REMOVE_ITEM area_lists support/CMakeLists.txt)
foreach(area_list IN LISTS area_lists)
  get_filename_component(area ${area_list} DIRECTORY)
  if(NOT LAPSE_TEST_AREAS OR area IN_LIST LAPSE_TEST_AREAS)
    add_subdirectory(${area})
  endif()
endforeach()
