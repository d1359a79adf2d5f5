! A pion correlator across MPI ranks, in Fortran 2008.
program solve_mpi
  use, intrinsic :: iso_fortran_env, only: error_unit, real64
  use mpi_f08
  use quarkline
  implicit none

  integer, parameter :: dims(4) = [4, 4, 4, 8]
  type(ql_lattice) :: lattice
  type(ql_gauge) :: gauge
  type(ql_operator) :: op
  type(ql_solver) :: solver
  ! The plain layout in Fortran's order: colour, spin, x, y, z, t, column.
  complex(real64), allocatable :: source(:, :, :, :, :, :, :), propagator(:, :, :, :, :, :, :)
  real(real64) :: pion(dims(4))
  integer :: n(4), origin(4), colour, spin, t, provided

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call check(ql_lattice_create_mpi(lattice, dims, MPI_COMM_WORLD))
  call check(ql_lattice_local(lattice, n, origin))
  call check(ql_gauge_create(gauge, lattice))
  call check(ql_gauge_heatbath(gauge, "beta=6.0 updates=5"))
  call check(ql_operator_create(op, gauge, "action=clover csw=1.769"))
  call check(ql_operator_set(op, "kappa", 0.12_real64))
  call check(ql_solver_create(solver, op))

  allocate (source(3, 4, n(1), n(2), n(3), n(4), 12), source=(0.0_real64, 0.0_real64))
  allocate (propagator, mold=source)
  if (all(origin == 0)) then
    do concurrent (colour=1:3, spin=1:4)
      source(colour, spin, 1, 1, 1, 1, colour + 3 * (spin - 1)) = 1
    end do
  end if
  call check(ql_solve(solver, QL_PLAIN, 12, propagator, source))

  pion = 0
  do t = 1, n(4)
    pion(origin(4) + t) = sum(abs(propagator(:, :, :, :, :, t, :))**2)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, pion, size(pion), MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  if (all(origin == 0)) print "(es18.10)", pion

  call ql_solver_destroy(solver)
  call ql_operator_destroy(op)
  call ql_gauge_destroy(gauge)
  call ql_lattice_destroy(lattice)
  call MPI_Finalize()

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == QL_OK) return
    write (error_unit, "(a)") ql_last_error()
    call MPI_Abort(MPI_COMM_WORLD, status)
  end subroutine

end program
