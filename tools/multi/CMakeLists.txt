lapse_add_tool(multi_tool multi_tool.c)
target_include_directories(multi_tool PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(multi_tool PRIVATE lapse)
set_target_properties(multi_tool PROPERTIES INSTALL_RPATH $ORIGIN/..)

# It is no tool, so its name does not end as theirs do. `lapse run` always preloads it.
lapse_add_tool(old_kokkos first_stderr.c old_kokkos.c)
set_target_properties(old_kokkos PROPERTIES SUFFIX .so.0)
target_link_libraries(old_kokkos PRIVATE lapse_support)
