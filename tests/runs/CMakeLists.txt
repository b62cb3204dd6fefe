lapse_add_test_program(set_job set_job.c)
target_link_libraries(set_job PRIVATE lapse)
target_link_options(set_job PRIVATE LINKER:--build-id=0x00c0ffee)

lapse_add_tests(runs diff_test.cpp gate_test.cpp export_test.cpp noise_test.cpp repeat_test.cpp
                scaling_test.cpp ../report/made_spool.cpp)
target_link_libraries(runs_tests PRIVATE lapse_format test_toolchain)
add_dependencies(runs_tests lapse_cli set_job timer_tool)
if(TARGET lapse_python)
  add_dependencies(runs_tests lapse_python)
endif()
