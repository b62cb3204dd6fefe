find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

option(LAPSE_REQUIRE_ALL_TESTS "Fail where tests would be left out for want of a package" OFF)

function(lapse_leave_out_tests which need)
  if(LAPSE_REQUIRE_ALL_TESTS)
    message(FATAL_ERROR "The tests ${which} need ${need}.")
  endif()
  message(STATUS "Leaving out the tests ${which}: they need ${need}.")
endfunction()

# A GoogleTest executable. Its tests get the area's name as their CTest label.
function(lapse_add_tests area)
  add_executable(${area}_tests ${ARGN})
  target_link_libraries(${area}_tests PRIVATE test_support GTest::gtest_main)
  target_precompile_headers(${area}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/sandbox.hpp)
  gtest_discover_tests(${area}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${area} TIMEOUT 600)
endfunction()

# A program for tests to run, as test_program("NAME").
function(lapse_add_test_program name)
  add_executable(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
endfunction()

# A library for tests to load, as test_program("NAME.so").
function(lapse_add_test_module name)
  add_library(${name} MODULE ${ARGN})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area IN LISTS areas)
  get_filename_component(area ${area} DIRECTORY)
  add_subdirectory(${area})
endforeach()
