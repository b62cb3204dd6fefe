file(GLOB sources CONFIGURE_DEPENDS api/*.c dispatch/*.c load/*.c)
add_library(lapse SHARED ${sources})
add_library(lapse::lapse ALIAS lapse)
lapse_configure(lapse)
target_compile_definitions(lapse PRIVATE LAPSE_BUILDING_LIBRARY_)
target_compile_options(lapse PRIVATE -fno-semantic-interposition)
target_include_directories(lapse PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(lapse PRIVATE .)
target_link_libraries(lapse PRIVATE lapse_support)
# Functions only: a program holds its own copy of lapse_listening, and the library must use that.
target_link_options(lapse PRIVATE
  LINKER:-Bsymbolic-functions LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/lapse.map)
set_target_properties(lapse PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/lapse.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS lapse EXPORT lapse-targets LIBRARY DESTINATION lib)
