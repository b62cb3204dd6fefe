find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
find_library(CJSON_LIBRARY cjson)
if(NOT CJSON_INCLUDE_DIR OR NOT CJSON_LIBRARY)
  message(FATAL_ERROR "Lapse needs cJSON. Install it (Debian: libcjson-dev; conda-forge and Spack: "
                      "cjson), or add its prefix to CMAKE_PREFIX_PATH.")
endif()
add_library(lapse_cjson UNKNOWN IMPORTED)
set_target_properties(lapse_cjson PROPERTIES
  IMPORTED_LOCATION ${CJSON_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${CJSON_INCLUDE_DIR})
