! A plucked string, for one period of its lowest note.
!
!     LAPSE_PROFILING=1 ./wave
program wave
  use lapse
  implicit none
  integer, parameter :: points = 2000
  double precision :: shape(0:points), before(0:points), now(0:points), next(0:points)
  type(lapse_section) :: update
  integer :: i, step

  call lapse_region_push("set up")
  shape = [(min(i, points - i) / dble(points), i = 0, points)]
  now = shape
  before = 0
  before(1:points - 1) = (shape(2:) + shape(:points - 2)) / 2
  next = 0
  call lapse_region_pop()

  update = lapse_section_create("update")
  call lapse_region_push("time steps")
  do step = 1, 2 * points
    call lapse_lap_push(step)
    call lapse_section_start(update)
    next(1:points - 1) = now(2:) + now(:points - 2) - before(1:points - 1)
    call lapse_section_stop(update)
    before = now
    now = next
    call lapse_counter("midpoint", now(points / 2))
    call lapse_region_pop()
  end do
  call lapse_region_pop()
  call lapse_section_destroy(update)

  print "(a, l1)", "The string is back where it began: ", maxval(abs(now - shape)) < 1d-9
end program wave
