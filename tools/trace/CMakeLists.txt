lapse_add_recording_tool(trace trace_tool.c)
