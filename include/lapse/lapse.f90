! For Fortran 2008 programs. Compile this file with the program, and link liblapse.
!
!     use lapse
!     call lapse_region_push("step")
!     call lapse_region_pop()
!
! The calls are those of <lapse/lapse.h>. Names are ordinary strings; trailing blanks are dropped.
! Procedures are recursive so that their variables are private to each thread under any compiler.
module lapse
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: lapse_section_create, lapse_section_start, lapse_section_stop, lapse_section_destroy
  public :: lapse_region_push, lapse_lap_push, lapse_region_pop, lapse_region_depth
  public :: lapse_range_begin, lapse_range_end, lapse_mark, lapse_counter, lapse_time_add
  public :: lapse_metadata, lapse_thread_name, lapse_category
  public :: lapse_kernel_begin, lapse_kernel_end, lapse_fence_begin, lapse_fence_end
  public :: lapse_allocated, lapse_deallocated, lapse_copy_begin, lapse_copy_end
  public :: lapse_pause, lapse_resume, lapse_report, lapse_reset, lapse_finalize, lapse_query

  ! The kind of the integer that a range, kernel or fence is known by.
  integer, parameter, public :: lapse_id = c_int64_t
  integer(c_int), parameter, public :: lapse_parallel_for = 0, lapse_parallel_reduce = 1, &
                                       lapse_parallel_scan = 2

  ! Passed by value, it is the C handle.
  type, bind(c), public :: lapse_section
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, bind(c), public :: lapse_figures
    integer(c_size_t), private :: size
    integer(c_int64_t) :: calls, unfinished
    real(c_double) :: total_s, mean_s, min_s, max_s, median_s, p99_s
  end type

  type, bind(c) :: c_attributes
    integer(c_size_t) :: size
    integer(c_int32_t) :: category, line
    type(c_ptr) :: file
  end type

  type :: attribute_storage
    type(c_attributes) :: attributes
    character(len=256, kind=c_char) :: file
  end type

  ! The library's lapse_listening and its bits. While theirs is 0, the frequent calls return at once.
  integer(c_int), pointer, volatile :: listening => null()
  integer(c_int), parameter :: events = 1, sections = 2

  interface lapse_region_push
    module procedure push_plain, push_described
  end interface

  interface lapse_counter
    module procedure counter_double, counter_float, counter_int32, counter_int64
  end interface

  interface lapse_time_add
    module procedure time_add_double, time_add_float
  end interface

  interface lapse_lap_push
    module procedure lap_push_int32, lap_push_int64
  end interface

  interface
    type(c_ptr) function lapse_listening_address() bind(c)
      import
    end function
    subroutine c_lap_push(iteration) bind(c, name="lapse_lap_push")
      import
      integer(c_int64_t), value :: iteration
    end subroutine
    subroutine c_section_start(section) bind(c, name="lapse_section_start")
      import
      type(lapse_section), value :: section
    end subroutine
    subroutine c_section_stop(section) bind(c, name="lapse_section_stop")
      import
      type(lapse_section), value :: section
    end subroutine
    subroutine lapse_section_destroy(section) bind(c)
      import
      type(lapse_section), value :: section
    end subroutine
    subroutine c_region_pop() bind(c, name="lapse_region_pop")
    end subroutine
    integer(c_int) function lapse_region_depth() bind(c)
      import
    end function
    subroutine lapse_range_end(range) bind(c)
      import
      integer(c_int64_t), value :: range
    end subroutine
    subroutine lapse_kernel_end(kernel) bind(c)
      import
      integer(c_int64_t), value :: kernel
    end subroutine
    subroutine lapse_fence_end(fence) bind(c)
      import
      integer(c_int64_t), value :: fence
    end subroutine
    subroutine lapse_copy_end() bind(c)
    end subroutine
    subroutine lapse_pause() bind(c)
    end subroutine
    subroutine lapse_resume() bind(c)
    end subroutine
    subroutine lapse_report() bind(c)
    end subroutine
    subroutine lapse_reset() bind(c)
    end subroutine
    subroutine lapse_finalize() bind(c)
    end subroutine
  end interface

  ! Each is spelt out: through an abstract interface, gfortran 12 forgets `value`.
  interface
    subroutine lapse_region_push_n(name, length, attributes) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      type(c_ptr), value :: attributes
    end subroutine
    subroutine lapse_mark_n(name, length, attributes) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      type(c_ptr), value :: attributes
    end subroutine
    subroutine lapse_counter_n(name, length, value) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      real(c_double), value :: value
    end subroutine
    subroutine lapse_time_add_n(name, length, value) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      real(c_double), value :: value
    end subroutine
    subroutine lapse_allocated_n(space, space_length, label, label_length, data, bytes) bind(c)
      import
      character(kind=c_char), intent(in) :: space(*), label(*)
      integer(c_size_t), value :: space_length, label_length
      type(c_ptr), value :: data
      integer(c_int64_t), value :: bytes
    end subroutine
    subroutine lapse_deallocated_n(space, space_length, label, label_length, data, bytes) bind(c)
      import
      character(kind=c_char), intent(in) :: space(*), label(*)
      integer(c_size_t), value :: space_length, label_length
      type(c_ptr), value :: data
      integer(c_int64_t), value :: bytes
    end subroutine
    type(c_ptr) function lapse_section_create_n(name, length, attributes) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      type(c_ptr), value :: attributes
    end function
    integer(c_int64_t) function lapse_range_begin_n(name, length, attributes) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      type(c_ptr), value :: attributes
    end function
    subroutine lapse_metadata_n(key, key_length, value, value_length) bind(c)
      import
      character(kind=c_char), intent(in) :: key(*), value(*)
      integer(c_size_t), value :: key_length, value_length
    end subroutine
    subroutine lapse_thread_name_n(name, length) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine
    integer(c_int32_t) function lapse_category_n(name, length, argb) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      integer(c_int32_t), value :: argb
    end function
    integer(c_int64_t) function lapse_kernel_begin_n(kind, name, length, device) bind(c)
      import
      integer(c_int), value :: kind
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      integer(c_int32_t), value :: device
    end function
    integer(c_int64_t) function lapse_fence_begin_n(name, length, device) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      integer(c_int32_t), value :: device
    end function
    subroutine lapse_copy_begin_n(to_space, to_space_length, to_label, to_label_length, to, &
        from_space, from_space_length, from_label, from_label_length, from, bytes) bind(c)
      import
      character(kind=c_char), intent(in) :: to_space(*), to_label(*), from_space(*), from_label(*)
      integer(c_size_t), value :: to_space_length, to_label_length
      integer(c_size_t), value :: from_space_length, from_label_length
      type(c_ptr), value :: to, from
      integer(c_int64_t), value :: bytes
    end subroutine
    integer(c_int) function lapse_query_n(name, length, figures) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      type(lapse_figures), intent(inout) :: figures
    end function
  end interface

contains

  ! Threads that race to set the pointer set it alike.
  recursive logical function heard(what)
    integer(c_int), intent(in) :: what
    if (.not. associated(listening)) call c_f_pointer(lapse_listening_address(), listening)
    heard = iand(listening, what) /= 0
  end function

  ! As len_trim, whose call alone would cost a quarter as much as timing a region.
  pure recursive integer(c_size_t) function trimmed(text) result(last)
    character(len=*), intent(in) :: text
    integer(c_int64_t), parameter :: eight_blanks = transfer("        ", 0_c_int64_t)
    last = len(text, c_size_t)
    do while (last >= 8)
      if (transfer(text(last - 7:last), eight_blanks) /= eight_blanks) exit
      last = last - 8
    end do
    do while (last > 0)
      if (iachar(text(last:last)) /= iachar(" ")) exit
      last = last - 1
    end do
  end function

  ! A C pointer into `storage`, or a null one if there is nothing to say.
  recursive type(c_ptr) function described(storage, category, file, line)
    type(attribute_storage), target, intent(out) :: storage
    integer, optional, intent(in) :: category, line
    character(len=*), optional, intent(in) :: file
    integer :: first, last
    described = c_null_ptr
    if (.not. (present(category) .or. present(file))) return
    storage%attributes = c_attributes(c_sizeof(storage%attributes), 0, 0, c_null_ptr)
    if (present(category)) storage%attributes%category = int(category, c_int32_t)
    if (present(line)) storage%attributes%line = int(line, c_int32_t)
    if (present(file)) then
      ! Of a long path, the end matters.
      last = len_trim(file)
      first = max(1, last - len(storage%file) + 2)
      storage%file = file(first:last)
      storage%file(last - first + 2:last - first + 2) = c_null_char
      storage%attributes%file = c_loc(storage%file(1:1))
    end if
    described = c_loc(storage%attributes)
  end function

  recursive type(lapse_section) function lapse_section_create(name, category, file, line) &
      result(section)
    character(len=*), intent(in) :: name
    integer, optional, intent(in) :: category, line
    character(len=*), optional, intent(in) :: file
    type(attribute_storage), target :: storage
    section%handle = lapse_section_create_n(name, trimmed(name), &
                                            described(storage, category, file, line))
  end function

  recursive subroutine lapse_section_start(section)
    type(lapse_section), intent(in) :: section
    if (heard(sections)) call c_section_start(section)
  end subroutine

  recursive subroutine lapse_section_stop(section)
    type(lapse_section), intent(in) :: section
    if (heard(sections)) call c_section_stop(section)
  end subroutine

  recursive subroutine push_plain(name)
    character(len=*), intent(in) :: name
    if (heard(events)) call lapse_region_push_n(name, trimmed(name), c_null_ptr)
  end subroutine

  recursive subroutine push_described(name, category, file, line)
    character(len=*), intent(in) :: name
    integer, intent(in) :: category
    character(len=*), optional, intent(in) :: file
    integer, optional, intent(in) :: line
    type(attribute_storage), target :: storage
    if (.not. heard(events)) return
    call lapse_region_push_n(name, trimmed(name), described(storage, category, file, line))
  end subroutine

  recursive subroutine lap_push_int32(iteration)
    integer(c_int32_t), intent(in) :: iteration
    call lap_push_int64(int(iteration, c_int64_t))
  end subroutine

  recursive subroutine lap_push_int64(iteration)
    integer(c_int64_t), intent(in) :: iteration
    if (heard(events)) call c_lap_push(iteration)
  end subroutine

  recursive subroutine lapse_region_pop()
    if (heard(events)) call c_region_pop()
  end subroutine

  recursive integer(lapse_id) function lapse_range_begin(name, category, file, line)
    character(len=*), intent(in) :: name
    integer, optional, intent(in) :: category, line
    character(len=*), optional, intent(in) :: file
    type(attribute_storage), target :: storage
    lapse_range_begin = lapse_range_begin_n(name, trimmed(name), &
                                            described(storage, category, file, line))
  end function

  recursive subroutine lapse_mark(name, category, file, line)
    character(len=*), intent(in) :: name
    integer, optional, intent(in) :: category, line
    character(len=*), optional, intent(in) :: file
    type(attribute_storage), target :: storage
    if (heard(events)) call lapse_mark_n(name, trimmed(name), described(storage, category, file, line))
  end subroutine

  recursive subroutine counter_double(name, value)
    character(len=*), intent(in) :: name
    real(c_double), intent(in) :: value
    if (heard(events)) call lapse_counter_n(name, trimmed(name), value)
  end subroutine

  recursive subroutine counter_float(name, value)
    character(len=*), intent(in) :: name
    real(c_float), intent(in) :: value
    call counter_double(name, real(value, c_double))
  end subroutine

  recursive subroutine counter_int32(name, value)
    character(len=*), intent(in) :: name
    integer(c_int32_t), intent(in) :: value
    call counter_double(name, real(value, c_double))
  end subroutine

  recursive subroutine counter_int64(name, value)
    character(len=*), intent(in) :: name
    integer(c_int64_t), intent(in) :: value
    call counter_double(name, real(value, c_double))
  end subroutine

  recursive subroutine time_add_double(name, seconds)
    character(len=*), intent(in) :: name
    real(c_double), intent(in) :: seconds
    call lapse_time_add_n(name, trimmed(name), seconds)
  end subroutine

  recursive subroutine time_add_float(name, seconds)
    character(len=*), intent(in) :: name
    real(c_float), intent(in) :: seconds
    call time_add_double(name, real(seconds, c_double))
  end subroutine

  recursive subroutine lapse_metadata(key, value)
    character(len=*), intent(in) :: key, value
    call lapse_metadata_n(key, trimmed(key), value, trimmed(value))
  end subroutine

  recursive subroutine lapse_thread_name(name)
    character(len=*), intent(in) :: name
    call lapse_thread_name_n(name, trimmed(name))
  end subroutine

  ! An opaque colour's ARGB value does not fit a signed integer, so this takes RGB.
  recursive integer function lapse_category(name, rgb)
    character(len=*), intent(in) :: name
    integer, intent(in) :: rgb
    integer(c_int32_t), parameter :: opaque = ishft(255_c_int32_t, 24)
    lapse_category = lapse_category_n(name, trimmed(name), ior(opaque, int(rgb, c_int32_t)))
  end function

  recursive integer(lapse_id) function lapse_kernel_begin(kind, name, device)
    integer(c_int), intent(in) :: kind
    character(len=*), intent(in) :: name
    integer, intent(in) :: device
    lapse_kernel_begin = lapse_kernel_begin_n(kind, name, trimmed(name), int(device, c_int32_t))
  end function

  recursive integer(lapse_id) function lapse_fence_begin(name, device)
    character(len=*), intent(in) :: name
    integer, intent(in) :: device
    lapse_fence_begin = lapse_fence_begin_n(name, trimmed(name), int(device, c_int32_t))
  end function

  recursive subroutine lapse_allocated(space, label, data, bytes)
    character(len=*), intent(in) :: space, label
    type(c_ptr), intent(in) :: data
    integer(c_int64_t), intent(in) :: bytes
    call lapse_allocated_n(space, trimmed(space), label, trimmed(label), data, bytes)
  end subroutine

  recursive subroutine lapse_deallocated(space, label, data, bytes)
    character(len=*), intent(in) :: space, label
    type(c_ptr), intent(in) :: data
    integer(c_int64_t), intent(in) :: bytes
    call lapse_deallocated_n(space, trimmed(space), label, trimmed(label), data, bytes)
  end subroutine

  recursive subroutine lapse_copy_begin(to_space, to_label, to, from_space, from_label, from, bytes)
    character(len=*), intent(in) :: to_space, to_label, from_space, from_label
    type(c_ptr), intent(in) :: to, from
    integer(c_int64_t), intent(in) :: bytes
    call lapse_copy_begin_n(to_space, trimmed(to_space), to_label, trimmed(to_label), to, &
        from_space, trimmed(from_space), from_label, trimmed(from_label), from, bytes)
  end subroutine

  ! All zero if no tool knows a section of this name.
  recursive type(lapse_figures) function lapse_query(name) result(figures)
    character(len=*), intent(in) :: name
    figures = lapse_figures(c_sizeof(figures), 0, 0, 0, 0, 0, 0, 0, 0)
    if (lapse_query_n(name, trimmed(name), figures) == 0) figures%calls = 0
  end function

end module lapse
