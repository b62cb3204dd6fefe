program app
  use lapse
  implicit none
  type(lapse_section) :: solve
  integer :: step

  solve = lapse_section_create("solve")
  do step = 1, 3
    call lapse_region_push("step")
    call lapse_section_start(solve)
    call lapse_section_stop(solve)
    call lapse_region_pop()
  end do
  call lapse_section_destroy(solve)
end program app
