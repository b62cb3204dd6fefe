# lib/liblapse.a, from the objects of liblapse.so. They are joined into one whose internal names are
# local, so that none can clash with a program's. objcopy cannot do that to LTO's objects.
target_compile_options(lapse PRIVATE -fno-lto)
target_compile_options(lapse_support PRIVATE -fno-lto)
add_custom_command(OUTPUT lapse.o
  COMMAND ${CMAKE_LINKER} -r -o lapse.o $<TARGET_OBJECTS:lapse> $<TARGET_FILE:lapse_support>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden lapse.o
  DEPENDS lapse lapse_support COMMAND_EXPAND_LISTS VERBATIM)

add_library(lapse_static STATIC ${PROJECT_BINARY_DIR}/lapse.o)
add_library(lapse::static ALIAS lapse_static)
set_target_properties(lapse_static PROPERTIES
  OUTPUT_NAME lapse EXPORT_NAME static LINKER_LANGUAGE C
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(lapse_static INTERFACE lapse_headers pthread m ${CMAKE_DL_LIBS})

# The run path leads the program to the tools. The list makes it export liblapse's functions, so
# that a tool which links liblapse.so calls the program's copy.
file(CONFIGURE OUTPUT lib/liblapse.exports CONTENT "{ lapse_*; };\n")
set(folder $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>>/lib)
set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
target_link_options(lapse_static INTERFACE
  LINKER:-rpath=${folder} $<${is_program}:LINKER:--dynamic-list=${folder}/liblapse.exports>)

install(TARGETS lapse_static EXPORT lapse-targets ARCHIVE DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/lib/liblapse.exports DESTINATION lib)
