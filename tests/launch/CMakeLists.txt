lapse_add_test_program(rank_program rank_program.c)
target_link_libraries(rank_program PRIVATE lapse)
lapse_add_test_program(show_identity show_identity.c)
target_link_libraries(show_identity PRIVATE lapse_format)
lapse_add_test_program(count_signals count_signals.c)
lapse_add_test_program(family family.c)
target_link_libraries(family PRIVATE lapse)
set(programs family rank_program show_identity count_signals)

foreach(fault NONE CRASH HANG UNDEFINED MPI NO_HOOK)
  string(TOLOWER plugin_${fault} plugin)
  lapse_add_test_module(${plugin} faulty_plugin.c)
  target_compile_definitions(${plugin} PRIVATE FAULT_${fault})
  list(APPEND programs ${plugin})
endforeach()
lapse_add_test_module(plugin_misspelt misspelt_plugin.cpp)

find_program(LAPSE_OPEN_MPI mpirun.openmpi DOC "Open MPI's mpirun, for the tests")
find_program(LAPSE_HYDRA mpiexec.hydra DOC "MPICH's or Intel MPI's mpiexec, for the tests")
if(NOT LAPSE_OPEN_MPI OR NOT LAPSE_HYDRA)
  lapse_leave_out_tests("with real launchers" "Open MPI and MPICH")
endif()

# Under Open MPI the program really starts MPI, unless that would have to be sanitized or emulated.
set(open_mpi_program rank_program)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT LAPSE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  pkg_check_modules(LAPSE_OMPI QUIET IMPORTED_TARGET ompi-c)
endif()
if(TARGET PkgConfig::LAPSE_OMPI)
  set(open_mpi_program rank_program_mpi)
  lapse_add_test_program(rank_program_mpi rank_program.c)
  target_compile_definitions(rank_program_mpi PRIVATE WITH_MPI)
  target_link_libraries(rank_program_mpi PRIVATE lapse PkgConfig::LAPSE_OMPI)
endif()

lapse_add_tests(launch family_test.cpp identity_test.cpp launches_test.cpp mpi_test.cpp
                operands_test.cpp run_test.cpp tools_test.cpp ../report/made_spool.cpp)
target_link_libraries(launch_tests PRIVATE lapse_format)
set_source_files_properties(mpi_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "OPEN_MPI=\"${LAPSE_OPEN_MPI}\";HYDRA=\"${LAPSE_HYDRA}\";OPEN_MPI_PROGRAM=\"${open_mpi_program}\"")
add_dependencies(launch_tests lapse_cli timer_tool trace_tool multi_tool old_kokkos plugin_misspelt
                 ${programs} ${open_mpi_program})
