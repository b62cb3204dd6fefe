# cmake -B build -DCMAKE_PREFIX_PATH=<where Lapse is installed> && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(outline_tool LANGUAGES C)
find_package(lapse REQUIRED)

add_library(outline_tool MODULE outline_tool.c)
# A tool needs only the headers. It does not link liblapse, so Kokkos can load it alone.
target_include_directories(outline_tool PRIVATE
  $<TARGET_PROPERTY:lapse::lapse,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(outline_tool PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
