lapse_add_part(lapse_support files.c guard.c map.c message.c option_values.c options.c
               origin.c quiet_thread.c spelling.c tool_list.c vector.c)
target_include_directories(lapse_support PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(lapse_support PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
