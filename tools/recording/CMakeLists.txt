lapse_add_part(lapse_results results.c)
target_link_libraries(lapse_results PUBLIC lapse_recorder lapse_output)
add_library(lapse_exports OBJECT exports.c)
lapse_configure(lapse_exports)
target_link_libraries(lapse_exports PUBLIC lapse_results)

# A tool that records. One of its sources defines `this_tool`.
function(lapse_add_recording_tool name)
  lapse_add_tool(${name}_tool ${ARGN})
  target_link_libraries(${name}_tool PRIVATE lapse_exports)
endfunction()
