# A tool that records: the code in this folder, compiled around the sink in tools/<name>/sink.h.
function(lapse_add_recording_tool name)
  set(shared hooks.c kernel_hooks.c other_hooks.c ranges.c recording.c results.c rows.c section_slots.c
             sections.c spans.c thread.c)
  list(TRANSFORM shared PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
  lapse_add_tool(${name}_tool ${shared} ${ARGN})
  target_compile_definitions(${name}_tool PRIVATE LAPSE_SINK="${name}/sink.h")
  target_link_libraries(${name}_tool PRIVATE lapse_recorder lapse_output)
endfunction()
