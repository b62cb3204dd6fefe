# What outside builds use, under the same target names whether Lapse is installed or fetched.
# No installed file holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

add_library(lapse_headers INTERFACE)
add_library(lapse::headers ALIAS lapse_headers)
set_target_properties(lapse_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(lapse_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

install(DIRECTORY include/lapse DESTINATION include)
install(TARGETS lapse_headers EXPORT lapse-targets)
install(EXPORT lapse-targets NAMESPACE lapse:: DESTINATION lib/cmake/lapse)

write_basic_package_version_file(lapse-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/lapse-config.cmake cmake/lapse-fortran.cmake
              ${PROJECT_BINARY_DIR}/lapse-config-version.cmake
        DESTINATION lib/cmake/lapse)

configure_file(cmake/lapse.pc.in lapse.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lapse.pc DESTINATION lib/pkgconfig)
install(FILES LICENSE DESTINATION share/doc/lapse)
