lapse_add_tool(mpi_tool abi.c absent_mpi.c binding.c call.c collectives.c communicators.c messages.c
               recorder_loader.c state.c type_sizes.c wrappers.c)
target_link_libraries(mpi_tool PRIVATE lapse_support)
