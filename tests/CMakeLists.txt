find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

add_library(test_support STATIC support/sandbox.cpp)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC GTest::gmock GTest::gtest nlohmann_json::nlohmann_json)
# Test code only starts programs and compares results; optimising it would double the build.
target_compile_options(test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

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
