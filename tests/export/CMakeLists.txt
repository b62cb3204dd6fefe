lapse_add_test_program(traced_program traced_program.c)
target_link_libraries(traced_program PRIVATE lapse Threads::Threads)

lapse_add_tests(export cut_test.cpp files_test.cpp formats_test.cpp)
add_dependencies(export_tests lapse_cli timer_tool trace_tool traced_program)
