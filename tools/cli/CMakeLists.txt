add_executable(lapse_cli
  arguments.c
  command.c
  diff.c
  export.c
  forward.c
  job.c
  main.c
  meeting.c
  metrics.c
  output.c
  progress.c
  report.c
  run.c
  run_results.c
  status.c
  symbols.c
  tool_files.c
  tools.c
)
lapse_configure(lapse_cli)
set_target_properties(lapse_cli PROPERTIES
  OUTPUT_NAME lapse RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(lapse_cli PRIVATE lapse_report $<TARGET_NAME_IF_EXISTS:lapse_cuda>)
install(TARGETS lapse_cli RUNTIME DESTINATION bin)
