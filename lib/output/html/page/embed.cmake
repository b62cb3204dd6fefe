# cmake -DOUTPUT=page.c -P embed.cmake
# Puts each file that page.html names as {{FILE}} in its place, and writes the text before and after
# {{data}} as two C arrays.
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
string(REGEX MATCHALL "{{[a-z_]+\\.[a-z]+}}" markers "${page}")
foreach(marker IN LISTS markers)
  string(REGEX REPLACE "[{}]" "" name ${marker})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} content)
  string(REPLACE ${marker} "${content}" page "${page}")
endforeach()

string(REGEX MATCH "^(.*){{data}}(.*)$" page "${page}")
set(before "${CMAKE_MATCH_1}")
set(after "${CMAKE_MATCH_2}")
file(WRITE ${OUTPUT} "")
foreach(part before after)
  string(HEX "${${part}}" digits)
  string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${digits}")
  file(APPEND ${OUTPUT} "const unsigned char page_${part}_data[] = {\n${bytes}0};\n")
endforeach()
