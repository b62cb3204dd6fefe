lapse_add_test_program(set_job set_job.c)
target_link_libraries(set_job PRIVATE lapse)

lapse_add_tests(runs diff_test.cpp gate_test.cpp ../report/made_spool.cpp)
target_link_libraries(runs_tests PRIVATE lapse_format)
add_dependencies(runs_tests lapse_cli set_job timer_tool)
