lapse_add_tool(nvtx_in_tool names.c nvtx_in_tool.c stack.c)
target_link_libraries(nvtx_in_tool PRIVATE lapse lapse_support)
set_target_properties(nvtx_in_tool PROPERTIES INSTALL_RPATH $ORIGIN/..)
