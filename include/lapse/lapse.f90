! For Fortran 2008 programs. Compile this file with the program, and link liblapse.
!
!     use lapse
!     call lapse_region_push("step")
!     call lapse_region_pop()
!
! The calls are those of <lapse/lapse.h>. Names are ordinary strings; trailing blanks are dropped.
! Numbers may be of any kind, so flags that promote kinds do no harm. Subroutines are pure.
! Procedures are recursive so that their variables are private to each thread under any compiler.
module lapse
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: real128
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
    integer(c_int64_t) :: category_and_line ! as one, since a flag may widen 32-bit integers
    type(c_ptr) :: file
  end type

  type :: attribute_storage
    type(c_ptr) :: given
    type(c_attributes) :: attributes
    character(len=256, kind=c_char) :: file
  end type

  ! Points to the library's lapse_listening. While that is 0, the frequent calls return at once.
  type :: flag_pointer
    integer(c_int8_t), pointer :: low_byte => null()
  end type
  type(flag_pointer), target :: listening

  ! A flag that changes the size of C's double, such as -freal-8-real-16, cannot call C.
  integer, parameter :: real_8_must_stay_8_bytes = 1/merge(1, 0, storage_size(1.0_c_double) == 64)

  interface lapse_region_push
    module procedure push_plain, push_described
  end interface

  interface
    pure type(c_ptr) function lapse_listening_address() bind(c)
      import
    end function
    pure subroutine c_copy(from, to, bytes) bind(c, name="bcopy")
      import
      type(c_ptr), intent(in) :: from
      type(c_ptr), value :: to
      integer(c_size_t), value :: bytes
    end subroutine
    pure subroutine c_lap_push(iteration) bind(c, name="lapse_lap_push")
      import
      integer(c_int64_t), value :: iteration
    end subroutine
    pure subroutine c_section_start(section) bind(c, name="lapse_section_start")
      import
      type(lapse_section), value :: section
    end subroutine
    pure subroutine c_section_stop(section) bind(c, name="lapse_section_stop")
      import
      type(lapse_section), value :: section
    end subroutine
    pure subroutine lapse_section_destroy(section) bind(c)
      import
      type(lapse_section), value :: section
    end subroutine
    pure subroutine c_region_pop() bind(c, name="lapse_region_pop")
    end subroutine
    integer(c_int) function c_region_depth() bind(c, name="lapse_region_depth")
      import
    end function
    pure subroutine lapse_range_end(range) bind(c)
      import
      integer(c_int64_t), value :: range
    end subroutine
    pure subroutine lapse_kernel_end(kernel) bind(c)
      import
      integer(c_int64_t), value :: kernel
    end subroutine
    pure subroutine lapse_fence_end(fence) bind(c)
      import
      integer(c_int64_t), value :: fence
    end subroutine
    pure subroutine lapse_copy_end() bind(c)
    end subroutine
    pure subroutine lapse_pause() bind(c)
    end subroutine
    pure subroutine lapse_resume() bind(c)
    end subroutine
    pure subroutine lapse_report() bind(c)
    end subroutine
    pure subroutine lapse_reset() bind(c)
    end subroutine
    pure subroutine lapse_finalize() bind(c)
    end subroutine
  end interface

  ! Each is spelt out: through an abstract interface, gfortran 12 forgets `value`.
  interface
    pure subroutine lapse_region_push_n(name, length, attributes) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      type(c_ptr), value :: attributes
    end subroutine
    pure subroutine lapse_mark_n(name, length, attributes) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      type(c_ptr), value :: attributes
    end subroutine
    pure subroutine lapse_counter_n(name, length, value) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      real(c_double), value :: value
    end subroutine
    pure subroutine lapse_time_add_n(name, length, value) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      real(c_double), value :: value
    end subroutine
    pure subroutine lapse_allocated_n(space, space_length, label, label_length, data, bytes) bind(c)
      import
      character(kind=c_char), intent(in) :: space(*), label(*)
      integer(c_size_t), value :: space_length, label_length
      type(c_ptr), value :: data
      integer(c_int64_t), value :: bytes
    end subroutine
    pure subroutine lapse_deallocated_n(space, space_length, label, label_length, data, bytes) bind(c)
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
    pure subroutine lapse_metadata_n(key, key_length, value, value_length) bind(c)
      import
      character(kind=c_char), intent(in) :: key(*), value(*)
      integer(c_size_t), value :: key_length, value_length
    end subroutine
    pure subroutine lapse_thread_name_n(name, length) bind(c)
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
    pure subroutine lapse_copy_begin_n(to_space, to_space_length, to_label, to_label_length, to, &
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

  pure recursive logical function is_off()
    is_off = associated(listening%low_byte)
    if (is_off) is_off = listening%low_byte == 0
  end function

  ! C sets the pointer, as a pure procedure may not. Threads that race set it alike.
  pure recursive subroutine find_listening()
    if (associated(listening%low_byte)) return
    call c_copy(lapse_listening_address(), c_loc(listening), c_sizeof(c_null_ptr))
  end subroutine

  ! Each kind is tested apart, since a flag may make two of them one.
  pure recursive integer(c_int64_t) function whole(number)
    class(*), intent(in) :: number
    whole = 0
    select type (number)
    type is (integer(c_int32_t))
      whole = number
      return
    type is (integer(c_int16_t))
      whole = number
    type is (integer(c_int8_t))
      whole = number
    end select
    select type (number)
    type is (integer(c_int64_t))
      whole = number
    end select
  end function

  pure recursive real(c_double) function double(number)
    class(*), intent(in) :: number
    double = real(whole(number), c_double)
    select type (number)
    type is (real(c_float))
      double = real(number, c_double)
    end select
    select type (number)
    type is (real(c_double))
      double = real(number, c_double)
    end select
    select type (number)
    type is (real(c_long_double))
      double = real(number, c_double)
    end select
    select type (number)
    type is (real(max(real128, c_double)))
      double = real(number, c_double)
    end select
  end function

  ! The low 31 bits, in the kind that the interfaces above have for C's int.
  pure recursive integer(c_int) function small(number)
    class(*), intent(in) :: number
    small = int(ibits(whole(number), 0, 31), c_int)
  end function

  ! As len_trim, which would cost a quarter as much as timing a region. NULs count as blanks.
  pure recursive integer(c_size_t) function trimmed(text) result(last)
    character(len=*), intent(in) :: text
    integer(c_int64_t), parameter :: eight_blanks = transfer("        ", 0_c_int64_t)
    last = len(text, c_size_t)
    do while (last >= 8)
      if (ior(transfer(text(last - 7:last), eight_blanks), eight_blanks) /= eight_blanks) exit
      last = last - 8
    end do
    do while (last > 0)
      if (ior(iachar(text(last:last)), iachar(" ")) /= iachar(" ")) exit
      last = last - 1
    end do
  end function

  ! Points storage%given at the attributes, or leaves it null if there is nothing to say.
  pure recursive subroutine describe(storage, category, file, line)
    type(attribute_storage), target, intent(out) :: storage
    class(*), optional, intent(in) :: category, line
    character(len=*), optional, intent(in) :: file
    integer(c_int64_t) :: numbers
    integer(c_size_t) :: first, last
    storage%given = c_null_ptr
    if (.not. (present(category) .or. present(file))) return
    numbers = 0
    if (present(category)) numbers = small(category)
    if (present(line)) numbers = numbers + ishft(whole(line), 32)
    storage%attributes = c_attributes(c_sizeof(storage%attributes), numbers, c_null_ptr)
    if (present(file)) then
      ! Of a long path, the end matters.
      last = trimmed(file)
      first = max(1_c_size_t, last - len(storage%file, c_size_t) + 2)
      storage%file = file(first:last)
      storage%file(last - first + 2:last - first + 2) = c_null_char
      storage%attributes%file = c_loc(storage%file(1:1))
    end if
    storage%given = c_loc(storage%attributes)
  end subroutine

  recursive type(lapse_section) function lapse_section_create(name, category, file, line) &
      result(section)
    character(len=*), intent(in) :: name
    class(*), optional, intent(in) :: category, line
    character(len=*), optional, intent(in) :: file
    type(attribute_storage), target :: storage
    call describe(storage, category, file, line)
    section%handle = lapse_section_create_n(name, trimmed(name), storage%given)
  end function

  pure recursive subroutine lapse_section_start(section)
    type(lapse_section), intent(in) :: section
    if (is_off()) return
    call find_listening()
    call c_section_start(section)
  end subroutine

  pure recursive subroutine lapse_section_stop(section)
    type(lapse_section), intent(in) :: section
    if (.not. is_off()) call c_section_stop(section)
  end subroutine

  pure recursive subroutine lapse_region_pop()
    if (.not. is_off()) call c_region_pop()
  end subroutine

  pure recursive subroutine push_plain(name)
    character(len=*), intent(in) :: name
    if (is_off()) return
    call find_listening()
    call lapse_region_push_n(name, trimmed(name), c_null_ptr)
  end subroutine

  pure recursive subroutine push_described(name, category, file, line)
    character(len=*), intent(in) :: name
    class(*), intent(in) :: category
    character(len=*), optional, intent(in) :: file
    class(*), optional, intent(in) :: line
    type(attribute_storage), target :: storage
    call describe(storage, category, file, line)
    call lapse_region_push_n(name, trimmed(name), storage%given)
  end subroutine

  pure recursive subroutine lapse_lap_push(iteration)
    class(*), intent(in) :: iteration
    call c_lap_push(whole(iteration))
  end subroutine

  recursive integer function lapse_region_depth()
    lapse_region_depth = small(c_region_depth())
  end function

  recursive integer(lapse_id) function lapse_range_begin(name, category, file, line)
    character(len=*), intent(in) :: name
    class(*), optional, intent(in) :: category, line
    character(len=*), optional, intent(in) :: file
    type(attribute_storage), target :: storage
    call describe(storage, category, file, line)
    lapse_range_begin = lapse_range_begin_n(name, trimmed(name), storage%given)
  end function

  pure recursive subroutine lapse_mark(name, category, file, line)
    character(len=*), intent(in) :: name
    class(*), optional, intent(in) :: category, line
    character(len=*), optional, intent(in) :: file
    type(attribute_storage), target :: storage
    call describe(storage, category, file, line)
    call lapse_mark_n(name, trimmed(name), storage%given)
  end subroutine

  pure recursive subroutine lapse_counter(name, value)
    character(len=*), intent(in) :: name
    class(*), intent(in) :: value
    call lapse_counter_n(name, trimmed(name), double(value))
  end subroutine

  pure recursive subroutine lapse_time_add(name, seconds)
    character(len=*), intent(in) :: name
    class(*), intent(in) :: seconds
    call lapse_time_add_n(name, trimmed(name), double(seconds))
  end subroutine

  pure recursive subroutine lapse_metadata(key, value)
    character(len=*), intent(in) :: key, value
    call lapse_metadata_n(key, trimmed(key), value, trimmed(value))
  end subroutine

  pure recursive subroutine lapse_thread_name(name)
    character(len=*), intent(in) :: name
    call lapse_thread_name_n(name, trimmed(name))
  end subroutine

  ! An opaque colour's ARGB value does not fit a signed integer, so this takes RGB.
  recursive integer function lapse_category(name, rgb)
    character(len=*), intent(in) :: name
    class(*), intent(in) :: rgb
    integer(c_int32_t), parameter :: opaque = ishft(255_c_int32_t, 24)
    lapse_category = small(lapse_category_n(name, trimmed(name), ior(opaque, small(rgb))))
  end function

  recursive integer(lapse_id) function lapse_kernel_begin(kind, name, device)
    class(*), intent(in) :: kind, device
    character(len=*), intent(in) :: name
    lapse_kernel_begin = lapse_kernel_begin_n(small(kind), name, trimmed(name), small(device))
  end function

  recursive integer(lapse_id) function lapse_fence_begin(name, device)
    character(len=*), intent(in) :: name
    class(*), intent(in) :: device
    lapse_fence_begin = lapse_fence_begin_n(name, trimmed(name), small(device))
  end function

  pure recursive subroutine lapse_allocated(space, label, data, bytes)
    character(len=*), intent(in) :: space, label
    type(c_ptr), intent(in) :: data
    class(*), intent(in) :: bytes
    call lapse_allocated_n(space, trimmed(space), label, trimmed(label), data, whole(bytes))
  end subroutine

  pure recursive subroutine lapse_deallocated(space, label, data, bytes)
    character(len=*), intent(in) :: space, label
    type(c_ptr), intent(in) :: data
    class(*), intent(in) :: bytes
    call lapse_deallocated_n(space, trimmed(space), label, trimmed(label), data, whole(bytes))
  end subroutine

  pure recursive subroutine lapse_copy_begin(to_space, to_label, to, from_space, from_label, &
                                             from, bytes)
    character(len=*), intent(in) :: to_space, to_label, from_space, from_label
    type(c_ptr), intent(in) :: to, from
    class(*), intent(in) :: bytes
    call lapse_copy_begin_n(to_space, trimmed(to_space), to_label, trimmed(to_label), to, &
        from_space, trimmed(from_space), from_label, trimmed(from_label), from, whole(bytes))
  end subroutine

  ! All zero if no tool knows a section, region or kernel of this name.
  recursive type(lapse_figures) function lapse_query(name) result(figures)
    character(len=*), intent(in) :: name
    figures = lapse_figures(c_sizeof(figures), 0, 0, 0, 0, 0, 0, 0, 0)
    if (small(lapse_query_n(name, trimmed(name), figures)) == 0) figures%calls = 0
  end function

end module lapse
