lapse_add_recording_tool(timer timer_tool.c)
