lapse_add_test_program(show_options show_options.c)
target_link_libraries(show_options PRIVATE lapse_support)

lapse_add_tests(options docs_test.cpp sources_test.cpp values_test.cpp)
target_link_libraries(options_tests PRIVATE lapse_support)
add_dependencies(options_tests show_options)
