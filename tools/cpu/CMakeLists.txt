lapse_add_recording_tool(cpu cpu_tool.c functions.c interposed.c mappings.c program.c ring.c
                         sampler.c tasks.c)
