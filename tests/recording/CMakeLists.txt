add_library(bare_host STATIC bare_host.c)
target_compile_definitions(bare_host PRIVATE _GNU_SOURCE INTERFACE BARE_HOST)
target_include_directories(bare_host PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(bare_host PRIVATE ${CMAKE_DL_LIBS})

lapse_add_tests(recording
  disruptions_test.cpp
  features_test.cpp
  hazards_test.cpp
  killed_test.cpp
  limits_test.cpp
  meaning_test.cpp
  model_test.cpp
  recording.cpp
)
add_dependencies(recording_tests timer_tool trace_tool lapse_cli)
target_include_directories(recording_tests PRIVATE ${PROJECT_SOURCE_DIR}/lib)

# Each program is built twice: for liblapse, and for the bare host.
function(add_recorded_program name)
  lapse_add_test_program(${name}_lapse ${ARGN})
  lapse_add_test_program(${name}_bare ${ARGN})
  target_link_libraries(${name}_lapse PRIVATE lapse Threads::Threads m)
  target_link_libraries(${name}_bare PRIVATE bare_host Threads::Threads m)
  add_dependencies(recording_tests ${name}_lapse ${name}_bare)
endfunction()
add_recorded_program(play play.c faulty_disk.c)
add_recorded_program(disruptions disruptions.c faulty_disk.c scenarios.c)
add_recorded_program(hazards hazards.c scenarios.c)
add_recorded_program(sizes sizes.c scenarios.c)

lapse_add_test_program(smaller_host smaller_host.c)
target_include_directories(smaller_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(smaller_host PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(recording_tests smaller_host)
