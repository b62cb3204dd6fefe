file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(lapse_cli ${sources})
lapse_configure(lapse_cli)
set_target_properties(lapse_cli PROPERTIES
  OUTPUT_NAME lapse RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(lapse_cli PRIVATE lapse_output $<TARGET_NAME_IF_EXISTS:lapse_cuda>)
# A sanitized or foreign library cannot be loaded into the shells and launchers that tests start.
string(COMPARE EQUAL "${LAPSE_SANITIZE}${CMAKE_CROSSCOMPILING_EMULATOR}" "" is_plain)
target_compile_definitions(lapse_cli PRIVATE LAPSE_PRELOADS_BY_DEFAULT=${is_plain})
install(TARGETS lapse_cli RUNTIME DESTINATION bin)
