include(programs.cmake)

lapse_add_test_program(host_scopes scopes.c)
target_link_libraries(host_scopes PRIVATE lapse)
lapse_add_test_program(host_unload unload.c)
target_link_libraries(host_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
lapse_add_test_program(host_statics statics.cpp)
target_link_libraries(host_statics PRIVATE lapse)
lapse_add_test_program(host_opener opener.c)
target_link_libraries(host_opener PRIVATE lapse ${CMAKE_DL_LIBS})
lapse_add_test_module(host_constructor constructor.c)
target_link_libraries(host_constructor PRIVATE lapse Threads::Threads)
lapse_add_test_module(chain_tool chain_tool.c)
target_link_libraries(chain_tool PRIVATE ${CMAKE_DL_LIBS})
lapse_add_test_module(static_tool static_tool.cpp)
lapse_add_test_module(hookless_tool broken_tool.c)
lapse_add_test_module(unresolved_tool broken_tool.c)
target_compile_definitions(unresolved_tool PRIVATE UNRESOLVED)

lapse_add_tests(host
  callbacks_test.cpp compile_test.cpp events_test.cpp exports_test.cpp handshake_test.cpp
  hazards_test.cpp loading_test.cpp multi_test.cpp pause_test.cpp)
target_link_libraries(host_tests PRIVATE test_toolchain)
target_compile_definitions(host_tests PRIVATE NM="${CMAKE_NM}")
target_include_directories(host_tests PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_dependencies(host_tests host_programs host_scopes host_unload host_statics host_opener
                 host_constructor chain_tool static_tool hookless_tool unresolved_tool
                 multi_tool timer_tool trace_tool)
