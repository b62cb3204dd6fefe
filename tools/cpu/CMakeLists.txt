lapse_add_recording_tool(cpu cpu_tool.c functions.c interposed.c mappings.c pauses.c program.c ring.c
                         sampler.c symbols.c tasks.c)
target_link_options(cpu_tool PRIVATE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/interposed.list)
