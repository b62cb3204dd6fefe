# A .mod file suits one compiler only, so lapse::fortran is compiled in the build that uses it.
function(lapse_add_fortran_module source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET lapse_fortran)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/lapse-modules)
  file(MAKE_DIRECTORY ${modules}) # an imported target's include folders must exist
  add_library(lapse_fortran STATIC EXCLUDE_FROM_ALL ${source})
  # Imported, so that a library which links it can be exported: its users find Lapse again.
  add_library(lapse::fortran INTERFACE IMPORTED GLOBAL)
  target_link_libraries(lapse::fortran INTERFACE lapse_fortran)
  set_target_properties(lapse_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
  target_compile_options(lapse_fortran PRIVATE $<$<CONFIG:>:-O2>)
  target_include_directories(lapse_fortran PUBLIC $<BUILD_INTERFACE:${modules}>)
  target_link_libraries(lapse_fortran PUBLIC lapse::lapse)
endfunction()
