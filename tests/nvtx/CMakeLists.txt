if(NOT TARGET nvtx_tool)
  lapse_leave_out_tests("of nvtx_tool" "the NVTX 3 headers")
  return()
endif()
include(../host/programs.cmake)

lapse_add_test_module(nvtx_recorder recorder.c)
target_include_directories(nvtx_recorder SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})

lapse_add_tests(nvtx nvtx_test.cpp)
add_dependencies(nvtx_tests host_programs nvtx_recorder nvtx_tool)
lapse_add_tests(nsys nsys_test.cpp)
add_dependencies(nsys_tests host_programs nvtx_tool)
