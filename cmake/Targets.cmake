# How Lapse's own targets are compiled and where they land. The build tree has the layout of an
# installed one (bin, lib, lib/lapse), so tools are found by the same relative paths in both.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mtls-dialect=gnu2 LAPSE_HAS_TLS_DESCRIPTORS)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Wall$<SEMICOLON>-Wextra>)
if(LAPSE_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()
if(LAPSE_SANITIZE)
  add_compile_options(-fsanitize=${LAPSE_SANITIZE} -fno-sanitize-recover=all -g
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LAPSE_SANITIZE})
endif()

# Before version 10, GCC also warns of conversions that can change no value. Newer Clangs warn of
# arithmetic on enumerators, which are C's integer constants.
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  set(LAPSE_CONVERSION_WARNINGS -Wconversion -Wno-enum-enum-conversion -Wno-enum-float-conversion)
elseif(CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 10)
  set(LAPSE_CONVERSION_WARNINGS -Wconversion)
endif()

# Settings for the product's C code.
function(lapse_configure target)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE LAPSE_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE
    -Wshadow ${LAPSE_CONVERSION_WARNINGS} -Wstrict-prototypes -Wmissing-prototypes -Wformat-security -Wvla
    -fno-plt -ffunction-sections -fdata-sections
    # A project that fetches Lapse and names no build type still gets a fast one.
    $<$<CONFIG:>:-O2>
    $<$<BOOL:${LAPSE_HAS_TLS_DESCRIPTORS}>:-mtls-dialect=gnu2>)
  # Never unloaded: exit, fork and thread-exit handlers point into the library.
  target_link_options(${target} PRIVATE LINKER:--gc-sections,-z,nodelete -static-libgcc)
  # Some are loaded into every process, so none brings a library that it does not use.
  target_link_options(${target} PRIVATE LINKER:--as-needed)
endfunction()

# A static library that is linked into the product and not installed.
function(lapse_add_part target)
  add_library(${target} STATIC ${ARGN})
  lapse_configure(${target})
endfunction()

# lib/lapse/NAME.so
function(lapse_add_tool name)
  add_library(${name} MODULE ${ARGN})
  lapse_configure(${name})
  set_target_properties(${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lapse)
  # Kokkos loads its tool globally, and that tool's hooks must not stand in for another's own.
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions)
  install(TARGETS ${name} LIBRARY DESTINATION lib/lapse)
endfunction()
