lapse_add_recording_tool(timer sink.c tally.c timer_tool.c tree.c)
