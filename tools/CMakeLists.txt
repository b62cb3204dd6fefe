add_subdirectory(record)
add_subdirectory(report)
add_subdirectory(cli)
