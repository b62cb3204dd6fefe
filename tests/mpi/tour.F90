! The same calls through mpif.h, the mpi module or mpi_f08, on two ranks.
program tour
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(HEADER)
  include 'mpif.h'
#endif
#if defined(F08)
  type(MPI_Request) :: requests(2)
  type(MPI_File) :: file
#else
  integer :: requests(2), file
#endif
  integer :: rank, error, out(6) = 1, in(6) = 1

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Irecv(in, 6, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, requests(1), error)
  call MPI_Isend(out, 6, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 3, MPI_INTEGER, MPI_COMM_WORLD, error)
  call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, &
                     file, error)
  call MPI_File_close(file, error)
#if defined(F08)
  call MPI_Barrier(MPI_COMM_WORLD)
#else
  call MPI_Barrier(MPI_COMM_WORLD, error)
#endif
  call MPI_Finalize(error)
end program
