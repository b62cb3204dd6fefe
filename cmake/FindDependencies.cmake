find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
find_library(CJSON_LIBRARY cjson)

set(cjson_needed 1.7.13) # for cJSON_ParseWithLength
if(CJSON_INCLUDE_DIR AND CJSON_LIBRARY)
  file(STRINGS ${CJSON_INCLUDE_DIR}/cjson/cJSON.h cjson_defines
       REGEX "^#define CJSON_VERSION_(MAJOR|MINOR|PATCH) ")
  string(REGEX MATCHALL "[0-9]+" cjson_numbers "${cjson_defines}")
  list(JOIN cjson_numbers . cjson_version)
  set(cjson_found "the one in ${CJSON_INCLUDE_DIR} is '${cjson_version}'")
else()
  set(cjson_version 0)
  set(cjson_found "none was found")
endif()
if(NOT cjson_version VERSION_GREATER_EQUAL cjson_needed)
  # So that the next run looks again.
  unset(CJSON_INCLUDE_DIR CACHE)
  unset(CJSON_LIBRARY CACHE)
  message(FATAL_ERROR
    "Lapse needs cJSON ${cjson_needed} or later, and ${cjson_found}.\n"
    "With root, install libcjson-dev (Debian, Ubuntu) or cjson-devel (EPEL, Fedora, SUSE). "
    "Without root, use `spack install cjson`, or install it from its source, "
    "https://github.com/DaveGamble/cJSON, as any CMake project. Then add its prefix to "
    "CMAKE_PREFIX_PATH. Lapse's tarball needs neither: see docs/install.md.")
endif()

add_library(lapse_cjson UNKNOWN IMPORTED)
set_target_properties(lapse_cjson PROPERTIES
  IMPORTED_LOCATION ${CJSON_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${CJSON_INCLUDE_DIR})
