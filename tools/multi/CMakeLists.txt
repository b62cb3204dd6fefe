lapse_add_tool(multi_tool multi_tool.c)
target_include_directories(multi_tool PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(multi_tool PRIVATE lapse)
set_target_properties(multi_tool PROPERTIES INSTALL_RPATH $ORIGIN/..)
