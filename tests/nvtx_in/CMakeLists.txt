if(NOT TARGET nvtx_tool)
  lapse_leave_out_tests("of nvtx_in" "the NVTX 3 headers")
  return()
endif()
include(../host/programs.cmake)

lapse_add_test_program(nvtx_script nvtx_script.c)
target_include_directories(nvtx_script SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
target_link_libraries(nvtx_script PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

lapse_add_tests(nvtx_in nvtx_in_test.cpp)
add_dependencies(nvtx_in_tests host_programs lapse_cli nvtx_script nvtx_in_tool nvtx_tool timer_tool
                 trace_tool)
if(TARGET nsys_tests)
  target_sources(nsys_tests PRIVATE nsys_test.cpp)
  add_dependencies(nsys_tests nvtx_script nvtx_in_tool)
endif()
