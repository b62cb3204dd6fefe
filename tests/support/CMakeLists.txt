# Where ./run keeps what it fetches.
set(user_cache $ENV{XDG_CACHE_HOME})
if(NOT user_cache)
  set(user_cache $ENV{HOME}/.cache)
endif()
set(user_cache ${user_cache} PARENT_SCOPE)
find_path(LAPSE_PERFETTO_DIR trace_processor.wasm HINTS ${user_cache}/lapse/perfetto
          DOC "Folder with Perfetto's engine_bundle.js and trace_processor.wasm"
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
find_program(LAPSE_NODE node HINTS ${user_cache}/lapse/bin)
execute_process(COMMAND ${LAPSE_NODE} --version OUTPUT_VARIABLE node_version)
string(REGEX MATCH "[0-9]+" node_version "${node_version}")
set(node_version ${node_version} PARENT_SCOPE)
set(perfetto "")
if(LAPSE_PERFETTO_DIR AND node_version GREATER_EQUAL 18)
  set(perfetto ${LAPSE_PERFETTO_DIR})
else()
  lapse_leave_out_tests("that load traces" "Perfetto's trace processor and Node.js 18 or later")
endif()

add_library(test_support STATIC perfetto.cpp sandbox.cpp)
target_include_directories(test_support PUBLIC ..)
string(REPLACE "," "+" sanitizers "${LAPSE_SANITIZE}") # a comma would end $<BOOL>'s argument
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}" NODE="${LAPSE_NODE}"
  SANITIZED=$<BOOL:${sanitizers}> EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>)
set_source_files_properties(perfetto.cpp PROPERTIES COMPILE_DEFINITIONS PERFETTO_DIR="${perfetto}")
target_link_libraries(test_support PUBLIC GTest::gmock GTest::gtest nlohmann_json::nlohmann_json)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 9)
  target_link_libraries(test_support PUBLIC stdc++fs)
endif()
# Test code only starts programs and compares results; optimising it would double the build.
target_compile_options(test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

# For tests that include toolchain.hpp.
add_library(test_toolchain INTERFACE)
target_compile_definitions(test_toolchain INTERFACE
  CMAKE="${CMAKE_COMMAND}" GENERATOR="${CMAKE_GENERATOR}" C_COMPILER="${CMAKE_C_COMPILER}"
  CXX_COMPILER="${CMAKE_CXX_COMPILER}"
  FORTRAN_COMPILER="$<$<TARGET_EXISTS:lapse_fortran>:${CMAKE_Fortran_COMPILER}>"
  PYTHON="$<$<TARGET_EXISTS:lapse_python>:${Python3_EXECUTABLE}>")
if(NOT LAPSE_SANITIZE AND NOT CMAKE_CROSSCOMPILING AND
   NOT (TARGET lapse_fortran AND TARGET lapse_python))
  lapse_leave_out_tests("of some bindings" "a Fortran compiler, and Python with its headers")
endif()

lapse_add_tests(support perfetto_test.cpp)
