! Each kind of Fortran communicator, on three ranks of which two share a lattice.
subroutine create_in_fortran_77(comm, dims, extent)
  implicit none
  integer, intent(in) :: comm, dims(4)
  integer, intent(out) :: extent(4)
  integer(8) :: lattice
  integer :: origin(4), status
  call ql_lattice_create_mpi(lattice, dims, comm, [-1], [-1], " ", status)
  call ql_lattice_local(lattice, extent, origin, status)
  if (status /= 0) error stop "Fortran 77 has no lattice"
  call ql_lattice_destroy(lattice)
end subroutine

subroutine create_with_mpi_f08(handle, dims, extent)
  use mpi_f08, only: MPI_Comm
  use quarkline
  implicit none
  integer, intent(in) :: handle, dims(4)
  integer, intent(out) :: extent(4)
  type(ql_lattice) :: lattice
  if (ql_lattice_create_mpi(lattice, dims, MPI_Comm(handle), options="threads=1") /= QL_OK) error stop ql_last_error()
  if (ql_lattice_local(lattice, extent) /= QL_OK) error stop ql_last_error()
  call ql_lattice_destroy(lattice)
end subroutine

program communicator_test
  use mpi
  use quarkline
  implicit none
  integer, parameter :: dims(4) = [4, 4, 4, 8]
  type(ql_lattice) :: lattice
  integer :: part, rank, ranks, extent(4), origin(4), ignored

  call MPI_Init(ignored)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ignored)
  call MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, part, ignored)
  call MPI_Comm_rank(part, rank, ignored)
  call MPI_Comm_size(part, ranks, ignored)

  if (ql_lattice_create_mpi(lattice, dims, part, [1, ranks, 1, 1], [0, ranks - 1 - rank, 0, 0]) /= QL_OK) &
    error stop ql_last_error()
  if (ql_lattice_local(lattice, extent, origin) /= QL_OK) error stop ql_last_error()
  if (extent(2) /= 4 / ranks .or. origin(2) /= 2 * (ranks - 1 - rank)) error stop "the host's grid is not kept"
  call ql_lattice_destroy(lattice)

  call create_with_mpi_f08(part, dims, extent)
  if (product(extent) * ranks /= product(dims)) error stop "mpi_f08 gives another communicator"
  call create_in_fortran_77(part, dims, extent)
  if (product(extent) * ranks /= product(dims)) error stop "Fortran 77 gives another communicator"

  if (ql_lattice_create_mpi(lattice, dims, MPI_COMM_NULL) /= QL_INVALID_ARGUMENT) error stop "MPI_COMM_NULL is taken"
  call MPI_Finalize(ignored)
end program
