lapse_add_part(lapse_record ancestors.c
               arena.c chunks.c clock.c facts.c flusher.c identity.c lane.c last_touch.c
               launcher.c lock.c memory_spaces.c names.c proc.c spool_file.c spool_writer.c table.c)
target_include_directories(lapse_record PUBLIC ..)
target_link_libraries(lapse_record PUBLIC lapse_support)
