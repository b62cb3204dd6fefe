lapse_add_test_program(report_in_program report_in_program.c)
target_link_libraries(report_in_program PRIVATE lapse_output)
target_link_options(report_in_program PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=reallocarray,--wrap=strdup,--wrap=strndup)

lapse_add_test_program(report_job report_job.c)
target_link_libraries(report_job PRIVATE lapse Threads::Threads)

lapse_add_test_program(comma_locale comma_locale.c)
target_link_libraries(comma_locale PRIVATE lapse)

lapse_add_tests(report
  agreement_test.cpp
  bad_input_test.cpp
  command_test.cpp
  deaths_test.cpp
  figures_test.cpp
  fixtures_test.cpp
  made_spool.cpp
  metrics_test.cpp
  names_test.cpp
  publish_test.cpp
  ranks_test.cpp
  real_runs_test.cpp
  status_test.cpp
  table_test.cpp
  threads_test.cpp
)
target_link_libraries(report_tests PRIVATE lapse_output)
target_link_options(report_tests PRIVATE LINKER:--wrap=fstatvfs)
add_dependencies(report_tests comma_locale report_job lapse_cli report_in_program timer_tool trace_tool)
