program tour
  use, intrinsic :: iso_c_binding
  use lapse
  implicit none
  character(len=40) :: padded = "step"
  character(len=8) :: longer = "solvent"
  type(lapse_section) :: solve, never_created
  type(lapse_figures) :: figures
  integer(c_int), target :: from = 11, to = 22
  integer(lapse_id) :: id
  integer :: io, step

  io = lapse_category("io ", int(z'00ff00'))
  solve = lapse_section_create(longer(1:5), io)
  call lapse_section_start(solve)
  call lapse_section_stop(solve)
  call lapse_section_destroy(solve)
  call lapse_section_start(never_created)

  call lapse_region_push(padded)
  call lapse_lap_push(7)
  call lapse_lap_push(5000000000_c_int64_t)
  call lapse_region_push(" a b  ", io, "tour.f90  ", 7)
  call lapse_counter("depth ", lapse_region_depth())
  do while (lapse_region_depth() > 0)
    call lapse_region_pop()
  end do

  call lapse_pause()
  call lapse_region_push("hidden")
  call lapse_region_pop()
  call lapse_resume()

  do concurrent (step = 1:1)
    call timed_purely(step)
  end do
  call lapse_mark(padded//c_null_char)
  call lapse_mark("")
  call lapse_mark("   ")
  call lapse_mark("far", file=repeat("a", 300)//"/end.f90", line=9)
  id = lapse_range_begin("away ")
  call lapse_range_end(id)
  call lapse_counter("float", 0.5)
  call lapse_counter("long", 5000000000_c_int64_t)
  call lapse_time_add("Step01.stage1 ", 1.5d0)
  call lapse_time_add("float", 2.5)
  call lapse_metadata("mesh ", "512^3 ")
  call lapse_thread_name("main ")

  id = lapse_kernel_begin(lapse_parallel_reduce, "dot ", 3)
  call lapse_kernel_end(id)
  id = lapse_fence_begin("wait ", 4)
  call lapse_fence_end(id)
  call lapse_allocated("Cuda ", "to ", c_loc(to), 4_c_int64_t)
  call lapse_copy_begin("Cuda ", "to ", c_loc(to), "Host ", "from ", c_loc(from), 4_c_int64_t)
  call lapse_copy_end()
  call lapse_deallocated("Cuda ", "to ", c_loc(to), 4_c_int64_t)

  figures = lapse_query("solve ")
  call lapse_counter("calls", figures%calls)
  call lapse_counter("total", figures%total_s)
  call lapse_counter("p99", figures%p99_s)
  figures = lapse_query("unknown")
  call lapse_counter("unknown", figures%p99_s)
  call lapse_report()
  call lapse_reset()
  call lapse_finalize()
  call lapse_mark("too late")
contains
  pure subroutine timed_purely(step)
    integer, intent(in) :: step
    call lapse_region_push("pure")
    call lapse_counter("step", step)
    call lapse_region_pop()
  end subroutine
end program tour
