if(NOT TARGET lapse_cuda)
  return()
endif()
lapse_add_recording_tool(cupti
  activity.c callbacks.c counters.c cupti_tool.c driver.c launches.c ledger.c session.c sink.c
  $<IF:$<BOOL:$<TARGET_PROPERTY:lapse_cuda,HAS_COUNTERS>>,range_profiler.c,no_range_profiler.c>)
target_link_libraries(cupti_tool PRIVATE lapse_cuda)
