add_subdirectory(record)
add_subdirectory(report)
