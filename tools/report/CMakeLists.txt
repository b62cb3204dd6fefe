lapse_add_part(lapse_report
  deaths.c
  display.c
  folded.c
  gpu_notes.c
  gpu_profile.c
  gpu_replay.c
  html.c
  html_balance.c
  imbalance.c
  json_fields.c
  json_walk.c
  lanes.c
  listing.c
  number_set.c
  open_events.c
  perfetto_slice.c
  process_json.c
  profile.c
  profile_csv.c
  profile_diff.c
  profile_merge.c
  profile_notes.c
  profile_read.c
  profile_schema.c
  profile_spool.c
  profile_table.c
  profile_totals.c
  profile_write.c
  publish.c
  replay.c
  rows.c
  run_files.c
  run_peek.c
  run_profile.c
  run_status.c
  run_timeline.c
  spool.c
  spool_labels.c
  spool_life.c
  stacks.c
  table.c
  text.c
  timeline.c
  timeline_filter.c
  timeline_json.c
  timeline_perfetto.c
  trace_line.c
  trace_read.c
)
target_link_libraries(lapse_report PUBLIC lapse_record lapse_cjson)

file(GLOB page_sources CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page.c DEPENDS ${page_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake)
target_sources(lapse_report PRIVATE page.c)
