lapse_add_test_program(series_job series_job.c)
target_link_libraries(series_job PRIVATE lapse Threads::Threads)
set_target_properties(series_job PROPERTIES ENABLE_EXPORTS ON)

lapse_add_tests(series job.cpp series_test.cpp slowdown_test.cpp status_test.cpp)
target_include_directories(series_tests PRIVATE ${PROJECT_SOURCE_DIR}/lib)
add_dependencies(series_tests series_job lapse_cli timer_tool)
