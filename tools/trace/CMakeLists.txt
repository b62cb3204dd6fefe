lapse_add_recording_tool(trace filter.c trace_tool.c)
