lapse_add_part(lapse_record identity.c)
target_include_directories(lapse_record PUBLIC ..)
target_link_libraries(lapse_record PUBLIC lapse_support)
