find_program(LAPSE_MODULECMD NAMES modulecmd lmod PATHS /usr/share/lmod/lmod/libexec)
find_path(LAPSE_WHEEL_BUILDER scikit_build_core HINTS ${user_cache}/lapse/wheel-builder
          PATH_SUFFIXES site-packages NO_DEFAULT_PATH)
if(NOT LAPSE_MODULECMD OR NOT LAPSE_WHEEL_BUILDER)
  lapse_leave_out_tests("of the modulefile and of pip" "Environment Modules and scikit-build-core")
endif()

lapse_add_tests(package package_test.cpp)
target_link_libraries(package_tests PRIVATE test_toolchain)
target_compile_definitions(package_tests PRIVATE
  MODULECMD="$<$<BOOL:${LAPSE_MODULECMD}>:${LAPSE_MODULECMD}>"
  WHEEL_BUILDER="$<$<BOOL:${LAPSE_WHEEL_BUILDER}>:${LAPSE_WHEEL_BUILDER}>")
add_dependencies(package_tests lapse_static)
if(TARGET lapse_python)
  add_dependencies(package_tests lapse_python)
endif()
