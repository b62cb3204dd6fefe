# These need nvcc to build and a GPU to run, so only ./run gpu-test asks for them.
option(LAPSE_GPU_TESTS "Build the tests that need an NVIDIA GPU" OFF)
if(NOT LAPSE_GPU_TESTS)
  return()
endif()
if(NOT TARGET cupti_tool)
  message(FATAL_ERROR "The GPU tests need cupti_tool, which was left out; see above.")
endif()
find_program(LAPSE_NVCC nvcc HINTS ${CUDA_INCLUDE_DIR}/../bin ${CUDA_INCLUDE_DIR}/../../../bin
             REQUIRED)

set(programs "")
foreach(name known_answers launch_cost)
  set(program ${PROJECT_BINARY_DIR}/tests/programs/${name})
  add_custom_command(OUTPUT ${program}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/tests/programs
    COMMAND ${LAPSE_NVCC} -std=c++17 -O2 -arch=all-major -Wno-deprecated-gpu-targets
            -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu -o ${program}
            -L$<TARGET_FILE_DIR:lapse> -llapse -Xlinker -rpath=$<TARGET_FILE_DIR:lapse>
    DEPENDS ${name}.cu check.hpp lapse VERBATIM)
  list(APPEND programs ${program})
endforeach()
add_custom_target(gpu_programs DEPENDS ${programs})

lapse_add_tests(gpu gpu_test.cpp)
add_dependencies(gpu_tests gpu_programs cupti_tool timer_tool lapse_cli)
