# Each library is a folder. It may include only the libraries that it links.
function(lapse_add_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  lapse_add_part(lapse_${name} ${sources})
  target_link_libraries(lapse_${name} PUBLIC ${ARGN})
endfunction()

lapse_add_folder(support Threads::Threads m ${CMAKE_DL_LIBS})
target_include_directories(lapse_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
lapse_add_folder(format lapse_support)
lapse_add_folder(recorder lapse_format)
lapse_add_folder(analysis lapse_format lapse_cjson)
lapse_add_folder(output lapse_analysis)

file(GLOB page_sources CONFIGURE_DEPENDS output/html/page/*)
add_custom_command(OUTPUT page.c DEPENDS ${page_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/output/html/page/embed.cmake)
target_sources(lapse_output PRIVATE page.c)
