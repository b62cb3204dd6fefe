# plugin/ is a project of its own, built against an installed Lapse. particles.c needs only
# mpicc.
add_executable(sections sections.c)
target_link_libraries(sections PRIVATE lapse::lapse)
add_executable(heat heat.c)
target_link_libraries(heat PRIVATE lapse::lapse Threads::Threads m)

if(CMAKE_CXX_COMPILER_LOADED)
  add_executable(primes primes.cpp)
  target_link_libraries(primes PRIVATE lapse::lapse)
endif()
if(CMAKE_Fortran_COMPILER_LOADED)
  add_executable(wave wave.f90)
  target_link_libraries(wave PRIVATE lapse::fortran)
endif()
