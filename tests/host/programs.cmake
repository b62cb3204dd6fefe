# Programs and tools that the tests of the host, of nvtx_tool and of Kokkos share.
include_guard(GLOBAL)

lapse_add_test_program(host_script ${CMAKE_CURRENT_LIST_DIR}/script.c)
target_link_libraries(host_script PRIVATE lapse Threads::Threads)
lapse_add_test_program(host_hazards ${CMAKE_CURRENT_LIST_DIR}/hazards.c)
target_link_libraries(host_hazards PRIVATE lapse Threads::Threads)
lapse_add_test_program(host_every_hook ${CMAKE_CURRENT_LIST_DIR}/every_hook.c)
target_include_directories(host_every_hook PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(host_every_hook PRIVATE ${CMAKE_DL_LIBS})
add_custom_target(host_programs DEPENDS host_script host_hazards host_every_hook)

# echo_a and echo_b know only Kokkos's hooks. echo_safe knows Lapse's, and is thread-safe.
set(base 0)
foreach(name a b safe)
  math(EXPR base "${base} + 1")
  lapse_add_test_module(echo_${name} ${CMAKE_CURRENT_LIST_DIR}/echo_tool.c)
  target_compile_definitions(echo_${name} PRIVATE
    NAME="${name}" BASE=${base} KNOWS_LAPSE=$<STREQUAL:${name},safe>)
  add_dependencies(host_programs echo_${name})
endforeach()
