lapse_add_part(lapse_report
  spool.c
  text.c
)
target_link_libraries(lapse_report PUBLIC lapse_record lapse_cjson)
