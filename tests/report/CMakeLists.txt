lapse_add_test_program(report_in_program report_in_program.c)
target_link_libraries(report_in_program PRIVATE lapse_report)
target_link_options(report_in_program PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=reallocarray,--wrap=strdup,--wrap=strndup)

lapse_add_tests(report
  bad_input_test.cpp
  command_test.cpp
  diff_test.cpp
  figures_test.cpp
  made_spool.cpp
  ranks_test.cpp
  status_test.cpp
  table_test.cpp
)
target_link_libraries(report_tests PRIVATE lapse_record)
add_dependencies(report_tests lapse_cli report_in_program)
