! The Fortran program under test: bench_fortran section|region
module workloads
  use, intrinsic :: iso_c_binding
  use lapse
  implicit none
  type(lapse_section) :: solve

  interface
    subroutine bench_measure(run) bind(c)
      import :: c_funptr
      type(c_funptr), value :: run
    end subroutine
  end interface

contains

  subroutine run_section(pairs) bind(c)
    integer(c_long), value :: pairs
    integer(c_long) :: i
    do i = 1, pairs
      call lapse_section_start(solve)
      call lapse_section_stop(solve)
    end do
  end subroutine

  subroutine run_region(pairs) bind(c)
    integer(c_long), value :: pairs
    integer(c_long) :: i
    do i = 1, pairs
      call lapse_region_push("time step")
      call lapse_region_pop()
    end do
  end subroutine
end module

program calls
  use workloads
  implicit none
  character(16) :: workload

  call get_command_argument(1, workload)
  solve = lapse_section_create("solve")
  if (workload == "section") then
    call bench_measure(c_funloc(run_section))
  else
    call bench_measure(c_funloc(run_region))
  end if
end program
