if(NOT TARGET lapse_cuda)
  return()
endif()
lapse_add_recording_tool(cupti
  activity.c callbacks.c counters.c cupti_tool.c driver.c launches.c gpu_store.c session.c
  $<IF:$<BOOL:$<TARGET_PROPERTY:lapse_cuda,HAS_COUNTERS>>,range_profiler.c,no_range_profiler.c>)
target_link_libraries(cupti_tool PRIVATE lapse_cuda)
