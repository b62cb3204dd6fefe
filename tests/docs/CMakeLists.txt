lapse_add_tests(docs samples_test.cpp)
target_link_libraries(docs_tests PRIVATE test_toolchain)
