# What outside builds use, under the same target names whether Lapse is installed or fetched.
# No installed file holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

add_library(lapse_headers INTERFACE)
add_library(lapse::headers ALIAS lapse_headers)
set_target_properties(lapse_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(lapse_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

include(cmake/Static.cmake)

install(DIRECTORY include/lapse DESTINATION include)
install(TARGETS lapse_headers EXPORT lapse-targets)
install(EXPORT lapse-targets NAMESPACE lapse:: DESTINATION lib/cmake/lapse)

write_basic_package_version_file(lapse-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/lapse-config.cmake cmake/lapse-fortran.cmake
              ${PROJECT_BINARY_DIR}/lapse-config-version.cmake
        DESTINATION lib/cmake/lapse)

foreach(file lapse.pc lapse-static.pc)
  configure_file(cmake/${file}.in ${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION lib/pkgconfig)
endforeach()

configure_file(cmake/modulefile.in modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/lapse
        RENAME ${PROJECT_VERSION})
install(FILES LICENSE DESTINATION share/doc/lapse)

# pip installs this same tree into the environment's prefix. The .pth file leads Python there from
# site-packages, which is three folders below it.
if(SKBUILD)
  if(NOT TARGET lapse_python)
    message(FATAL_ERROR "pip needs the Python package, which was left out; see above.")
  endif()
  file(CONFIGURE OUTPUT lapse.pth CONTENT "../../../lib/python\n")
  install(FILES ${PROJECT_BINARY_DIR}/lapse.pth DESTINATION ${SKBUILD_PLATLIB_DIR})
endif()
