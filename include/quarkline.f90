! The Fortran interface of Quarkline. Compile this file with your own, since each compiler has its own module files.
! quarkline.h says what each function does, and docs/fortran.md how Fortran calls it.
!
! Generated from quarkline.h by scripts/generate_fortran.py.
module quarkline
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer(c_int), parameter, public :: QL_OK = 0
  integer(c_int), parameter, public :: QL_INVALID_ARGUMENT = 1
  integer(c_int), parameter, public :: QL_NOT_CONVERGED = 2
  integer(c_int), parameter, public :: QL_OUT_OF_MEMORY = 3
  integer(c_int), parameter, public :: QL_BAD_FILE = 4
  integer(c_int), parameter, public :: QL_UNSUPPORTED = 5
  integer(c_int), parameter, public :: QL_SINGULAR = 6
  integer(c_int), parameter, public :: QL_INTERNAL_ERROR = 7
  integer(c_int), parameter, public :: QL_MISMATCH = 8
  integer(c_int), parameter, public :: QL_INTERRUPTED = 9
  integer(c_int), parameter, public :: QL_M = 0
  integer(c_int), parameter, public :: QL_DAGGER = 1
  integer(c_int), parameter, public :: QL_HOP_EO = 2
  integer(c_int), parameter, public :: QL_HOP_OE = 4
  integer(c_int), parameter, public :: QL_SITE_EE = 6
  integer(c_int), parameter, public :: QL_SITE_OO = 8
  integer(c_int), parameter, public :: QL_SITE_INVERSE_EE = 10
  integer(c_int), parameter, public :: QL_SITE_INVERSE_OO = 12
  integer(c_int), parameter, public :: QL_SCHUR = 14
  integer(c_int), parameter, public :: QL_NORMAL = 16
  integer(c_int), parameter, public :: QL_SCHUR_NORMAL = 18
  integer(c_int), parameter, public :: QL_PARITY_NORMAL = 20
  integer(c_int), parameter, public :: QL_WALL_SOURCE = 22
  integer(c_int), parameter, public :: QL_WALL_QUARKS = 24
  integer(c_int), parameter, public :: QL_MIDPOINT_QUARKS = 26
  integer(c_int), parameter, public :: QL_PAULI_VILLARS = 256
  integer(c_int), parameter, public :: QL_FORWARD = 0
  integer(c_int), parameter, public :: QL_BACKWARD = 1
  integer(c_int), parameter, public :: QL_LOG_WARNING = 1
  integer(c_int), parameter, public :: QL_LOG_INFO = 2
  integer(c_int), parameter, public :: QL_LOG_PROGRESS = 3

  type, public :: ql_lattice
    type(c_ptr) :: pointer = c_null_ptr
  end type

  type, public :: ql_layout
    type(c_ptr) :: pointer = c_null_ptr
  end type

  type, public :: ql_gauge
    type(c_ptr) :: pointer = c_null_ptr
  end type

  type, public :: ql_field
    type(c_ptr) :: pointer = c_null_ptr
  end type

  type, public :: ql_operator
    type(c_ptr) :: pointer = c_null_ptr
  end type

  type, public :: ql_solver
    type(c_ptr) :: pointer = c_null_ptr
  end type

  public :: ql_last_error, ql_version, ql_colours, ql_lattice_create, ql_lattice_create_mpi_f, ql_lattice_local, &
      ql_lattice_backend, ql_lattice_set_log, ql_lattice_set_interrupt, ql_layout_create, ql_layout_set, &
      ql_layout_set_sites, ql_layout_set_gammas, ql_gauge_create, ql_gauge_import, ql_gauge_export, ql_file_dims, &
      ql_gauge_read, ql_gauge_write, ql_gauge_heatbath, ql_gauge_smear, ql_gauge_fix, ql_gauge_fatten, &
      ql_gauge_flow, ql_gauge_field_strength, ql_gauge_plaquette, ql_operator_create, ql_operator_set, &
      ql_operator_set_links, ql_apply, ql_operator_check, ql_solver_create, ql_solver_set, ql_solver_configure, &
      ql_solve, ql_solve_shifts, ql_solver_setup, ql_solver_write_setup, ql_solver_read_setup, ql_eigensolve, &
      ql_solver_deflate, ql_solver_get, ql_solver_get_at, ql_gauge_action, ql_gauge_loops, ql_gauge_clover_force, &
      ql_gauge_update, ql_gauge_reunitarise, ql_force, ql_site_log_det, ql_force_add, ql_force_add_log_det, &
      ql_force_finish, ql_field_create, ql_field_import, ql_field_export, ql_field_write, ql_field_file_count, &
      ql_field_read, ql_field_copy, ql_field_axpby, ql_field_dot, ql_field_apply, ql_field_solve, ql_shift, &
      ql_field_shift, ql_smear, ql_field_smear, ql_noise_count, ql_noise, ql_field_noise, ql_contract, &
      ql_field_contract, ql_mesons, ql_field_mesons, ql_baryons, ql_field_baryons, ql_lattice_destroy, &
      ql_layout_destroy, ql_gauge_destroy, ql_field_destroy, ql_operator_destroy, ql_solver_destroy

  ! The layout that C calls NULL.
  type(ql_layout), parameter, public :: QL_PLAIN = ql_layout(c_null_ptr)

  public :: ql_log_subroutine, ql_interrupt_function
  abstract interface
    subroutine ql_log_subroutine(level, message)
      import
      integer(c_int), intent(in) :: level
      character(*), intent(in) :: message
    end subroutine

    integer(c_int) function ql_interrupt_function()
      import
    end function
  end interface

  ! A bind(C) type with the name and components of another is the same type. So this is the one of mpi_f08, and the
  ! module needs no MPI to compile.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  public :: ql_lattice_create_mpi
  interface ql_lattice_create_mpi
    module procedure ql_lattice_create_mpi_f, lattice_create_mpi_f08
  end interface

  type :: c_text
    type(c_ptr) :: pointer = c_null_ptr
  end type

contains

  function lattice_create_mpi_f08(out, dims, comm, ranks, coords, options) result(status)
    type(ql_lattice), intent(out) :: out
    integer(c_int), intent(in) :: dims(4)
    type(MPI_Comm), intent(in) :: comm
    integer(c_int), intent(in), optional :: ranks(4), coords(4)
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    status = ql_lattice_create_mpi_f(out, dims, comm%MPI_VAL, ranks, coords, options)
  end function

  ! An array, because gfortran keeps the length of an allocatable string result in a variable that threads share.
  pure function to_c(text) result(string)
    character(*), intent(in), optional :: text
    character(kind=c_char), allocatable :: string(:)
    integer :: length, i
    length = 0
    if (present(text)) length = len_trim(text)
    allocate (string(length + 1))
    do i = 1, length
      string(i) = text(i:i)
    end do
    string(length + 1) = c_null_char
  end function

  subroutine from_c(string, text)
    type(c_ptr), intent(in) :: string
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: characters(:)
    interface
      integer(c_size_t) function strlen(string) bind(C)
        import
        type(c_ptr), value :: string
      end function
    end interface
    text = ""
    if (.not. c_associated(string)) return
    call c_f_pointer(string, characters, [strlen(string)])
    text = transfer(characters, repeat(" ", size(characters)))
  end subroutine

  ! A handle that is being destroyed becomes null, so that destroying it again is harmless.
  type(c_ptr) function taken(pointer)
    type(c_ptr), intent(inout) :: pointer
    taken = pointer
    pointer = c_null_ptr
  end function

  ! The library calls relay_log, and the host's subroutine travels as its context.
  subroutine relay_log(level, message, context) bind(C, name="")
    integer(c_int), value :: level
    type(c_ptr), value :: message, context
    procedure(ql_log_subroutine), pointer :: receiver
    character(:), allocatable :: text
    call c_f_procpointer(transfer(context, c_null_funptr), receiver)
    call from_c(message, text)
    call receiver(level, text)
  end subroutine

  type(c_funptr) function log_relay(receiver)
    procedure(ql_log_subroutine), optional :: receiver
    log_relay = c_null_funptr
    if (present(receiver)) log_relay = c_funloc(relay_log)
  end function

  type(c_ptr) function log_context(receiver)
    procedure(ql_log_subroutine), optional :: receiver
    log_context = c_null_ptr
    if (present(receiver)) log_context = transfer(c_funloc(receiver), c_null_ptr)
  end function

  integer(c_int) function relay_interrupt(context) bind(C, name="")
    type(c_ptr), value :: context
    procedure(ql_interrupt_function), pointer :: asked
    call c_f_procpointer(transfer(context, c_null_funptr), asked)
    relay_interrupt = asked()
  end function

  type(c_funptr) function interrupt_relay(asked)
    procedure(ql_interrupt_function), optional :: asked
    interrupt_relay = c_null_funptr
    if (present(asked)) interrupt_relay = c_funloc(relay_interrupt)
  end function

  type(c_ptr) function interrupt_context(asked)
    procedure(ql_interrupt_function), optional :: asked
    interrupt_context = c_null_ptr
    if (present(asked)) interrupt_context = transfer(c_funloc(asked), c_null_ptr)
  end function

  function ql_last_error() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_last_error() bind(C, name="ql_last_error")
        import
      end function
    end interface
    call from_c(c_last_error(), text)
  end function

  function ql_version() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function c_version() bind(C, name="ql_version")
        import
      end function
    end interface
    call from_c(c_version(), text)
  end function

  function ql_colours(colours) result(status)
    integer(c_int), intent(out) :: colours
    integer(c_int) :: status
    interface
      integer(c_int) function c_colours(colours) bind(C, name="ql_colours")
        import
        integer(c_int), intent(out) :: colours
      end function
    end interface
    status = c_colours(colours)
  end function

  function ql_lattice_create(out, dims, options) result(status)
    type(ql_lattice), intent(out) :: out
    integer(c_int), intent(in) :: dims(4)
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_lattice_create(out, dims, options) bind(C, name="ql_lattice_create")
        import
        type(c_ptr) :: out
        integer(c_int), intent(in) :: dims(4)
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_lattice_create(out%pointer, dims, to_c(options))
  end function

  function ql_lattice_create_mpi_f(out, dims, comm, ranks, coords, options) result(status)
    type(ql_lattice), intent(out) :: out
    integer(c_int), intent(in) :: dims(4)
    integer(c_int), intent(in) :: comm
    integer(c_int), intent(in), optional :: ranks(4)
    integer(c_int), intent(in), optional :: coords(4)
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_lattice_create_mpi_f(out, dims, comm, ranks, coords, &
          options) bind(C, name="ql_lattice_create_mpi_f")
        import
        type(c_ptr) :: out
        integer(c_int), intent(in) :: dims(4)
        integer(c_int), value :: comm
        integer(c_int), intent(in), optional :: ranks(4)
        integer(c_int), intent(in), optional :: coords(4)
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_lattice_create_mpi_f(out%pointer, dims, comm, ranks, coords, to_c(options))
  end function

  function ql_lattice_local(lattice, extent, origin) result(status)
    type(ql_lattice), intent(in) :: lattice
    integer(c_int), intent(out), optional :: extent(4)
    integer(c_int), intent(out), optional :: origin(4)
    integer(c_int) :: status
    interface
      integer(c_int) function c_lattice_local(lattice, extent, origin) bind(C, name="ql_lattice_local")
        import
        type(c_ptr), value :: lattice
        integer(c_int), intent(out), optional :: extent(4)
        integer(c_int), intent(out), optional :: origin(4)
      end function
    end interface
    status = c_lattice_local(lattice%pointer, extent, origin)
  end function

  function ql_lattice_backend(lattice, name) result(status)
    type(ql_lattice), intent(in) :: lattice
    character(:), allocatable, intent(out) :: name
    integer(c_int) :: status
    type(c_text) :: text
    interface
      integer(c_int) function c_lattice_backend(lattice, name) bind(C, name="ql_lattice_backend")
        import
        type(c_ptr), value :: lattice
        type(c_ptr) :: name
      end function
    end interface
    status = c_lattice_backend(lattice%pointer, text%pointer)
    call from_c(text%pointer, name)
  end function

  function ql_lattice_set_log(lattice, function) result(status)
    type(ql_lattice), intent(in) :: lattice
    procedure(ql_log_subroutine), optional :: function
    integer(c_int) :: status
    interface
      integer(c_int) function c_lattice_set_log(lattice, function, context) bind(C, name="ql_lattice_set_log")
        import
        type(c_ptr), value :: lattice
        type(c_funptr), value :: function
        type(c_ptr), value :: context
      end function
    end interface
    status = c_lattice_set_log(lattice%pointer, log_relay(function), log_context(function))
  end function

  function ql_lattice_set_interrupt(lattice, function) result(status)
    type(ql_lattice), intent(in) :: lattice
    procedure(ql_interrupt_function), optional :: function
    integer(c_int) :: status
    interface
      integer(c_int) function c_lattice_set_interrupt(lattice, function, &
          context) bind(C, name="ql_lattice_set_interrupt")
        import
        type(c_ptr), value :: lattice
        type(c_funptr), value :: function
        type(c_ptr), value :: context
      end function
    end interface
    status = c_lattice_set_interrupt(lattice%pointer, interrupt_relay(function), interrupt_context(function))
  end function

  function ql_layout_create(out, lattice, options) result(status)
    type(ql_layout), intent(out) :: out
    type(ql_lattice), intent(in) :: lattice
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_layout_create(out, lattice, options) bind(C, name="ql_layout_create")
        import
        type(c_ptr) :: out
        type(c_ptr), value :: lattice
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_layout_create(out%pointer, lattice%pointer, to_c(options))
  end function

  function ql_layout_set(layout, key, value) result(status)
    type(ql_layout), intent(in) :: layout
    character(*), intent(in) :: key
    real(c_double), intent(in) :: value
    integer(c_int) :: status
    interface
      integer(c_int) function c_layout_set(layout, key, value) bind(C, name="ql_layout_set")
        import
        type(c_ptr), value :: layout
        character(kind=c_char), intent(in) :: key(*)
        real(c_double), value :: value
      end function
    end interface
    status = c_layout_set(layout%pointer, to_c(key), value)
  end function

  function ql_layout_set_sites(layout, table, base) result(status)
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: table(*)
    integer(c_int), intent(in) :: base
    integer(c_int) :: status
    interface
      integer(c_int) function c_layout_set_sites(layout, table, base) bind(C, name="ql_layout_set_sites")
        import
        type(c_ptr), value :: layout
        integer(c_int), intent(in) :: table(*)
        integer(c_int), value :: base
      end function
    end interface
    status = c_layout_set_sites(layout%pointer, table, base)
  end function

  function ql_layout_set_gammas(layout, gammas, order) result(status)
    type(ql_layout), intent(in) :: layout
    complex(c_double_complex), intent(in) :: gammas(*)
    character(*), intent(in) :: order
    integer(c_int) :: status
    interface
      integer(c_int) function c_layout_set_gammas(layout, gammas, order) bind(C, name="ql_layout_set_gammas")
        import
        type(c_ptr), value :: layout
        complex(c_double_complex), intent(in) :: gammas(*)
        character(kind=c_char), intent(in) :: order(*)
      end function
    end interface
    status = c_layout_set_gammas(layout%pointer, gammas, to_c(order))
  end function

  function ql_gauge_create(out, lattice, options) result(status)
    type(ql_gauge), intent(out) :: out
    type(ql_lattice), intent(in) :: lattice
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_create(out, lattice, options) bind(C, name="ql_gauge_create")
        import
        type(c_ptr) :: out
        type(c_ptr), value :: lattice
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_gauge_create(out%pointer, lattice%pointer, to_c(options))
  end function

  function ql_gauge_import(gauge, layout, links) result(status)
    type(ql_gauge), intent(in) :: gauge
    type(ql_layout), intent(in) :: layout
    type(*), intent(in) :: links(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_import(gauge, layout, links) bind(C, name="ql_gauge_import")
        import
        type(c_ptr), value :: gauge
        type(c_ptr), value :: layout
        type(*), intent(in) :: links(*)
      end function
    end interface
    status = c_gauge_import(gauge%pointer, layout%pointer, links)
  end function

  function ql_gauge_export(gauge, layout, links) result(status)
    type(ql_gauge), intent(in) :: gauge
    type(ql_layout), intent(in) :: layout
    type(*), intent(inout) :: links(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_export(gauge, layout, links) bind(C, name="ql_gauge_export")
        import
        type(c_ptr), value :: gauge
        type(c_ptr), value :: layout
        type(*), intent(inout) :: links(*)
      end function
    end interface
    status = c_gauge_export(gauge%pointer, layout%pointer, links)
  end function

  function ql_file_dims(path, dims) result(status)
    character(*), intent(in) :: path
    integer(c_int), intent(out) :: dims(4)
    integer(c_int) :: status
    interface
      integer(c_int) function c_file_dims(path, dims) bind(C, name="ql_file_dims")
        import
        character(kind=c_char), intent(in) :: path(*)
        integer(c_int), intent(out) :: dims(4)
      end function
    end interface
    status = c_file_dims(to_c(path), dims)
  end function

  function ql_gauge_read(gauge, path, options) result(status)
    type(ql_gauge), intent(in) :: gauge
    character(*), intent(in) :: path
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_read(gauge, path, options) bind(C, name="ql_gauge_read")
        import
        type(c_ptr), value :: gauge
        character(kind=c_char), intent(in) :: path(*)
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_gauge_read(gauge%pointer, to_c(path), to_c(options))
  end function

  function ql_gauge_write(gauge, path, options) result(status)
    type(ql_gauge), intent(in) :: gauge
    character(*), intent(in) :: path
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_write(gauge, path, options) bind(C, name="ql_gauge_write")
        import
        type(c_ptr), value :: gauge
        character(kind=c_char), intent(in) :: path(*)
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_gauge_write(gauge%pointer, to_c(path), to_c(options))
  end function

  function ql_gauge_heatbath(gauge, options) result(status)
    type(ql_gauge), intent(in) :: gauge
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_heatbath(gauge, options) bind(C, name="ql_gauge_heatbath")
        import
        type(c_ptr), value :: gauge
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_gauge_heatbath(gauge%pointer, to_c(options))
  end function

  function ql_gauge_smear(out, in, options) result(status)
    type(ql_gauge), intent(in) :: out
    type(ql_gauge), intent(in) :: in
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_smear(out, in, options) bind(C, name="ql_gauge_smear")
        import
        type(c_ptr), value :: out
        type(c_ptr), value :: in
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_gauge_smear(out%pointer, in%pointer, to_c(options))
  end function

  function ql_gauge_fix(out, in, options, transformation) result(status)
    type(ql_gauge), intent(in) :: out
    type(ql_gauge), intent(in) :: in
    character(*), intent(in), optional :: options
    type(*), intent(inout), optional :: transformation(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_fix(out, in, options, transformation) bind(C, name="ql_gauge_fix")
        import
        type(c_ptr), value :: out
        type(c_ptr), value :: in
        character(kind=c_char), intent(in) :: options(*)
        type(*), intent(inout), optional :: transformation(*)
      end function
    end interface
    status = c_gauge_fix(out%pointer, in%pointer, to_c(options), transformation)
  end function

  function ql_gauge_fatten(fat, naik, in, options) result(status)
    type(ql_gauge), intent(in) :: fat
    type(ql_gauge), intent(in) :: naik
    type(ql_gauge), intent(in) :: in
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_fatten(fat, naik, in, options) bind(C, name="ql_gauge_fatten")
        import
        type(c_ptr), value :: fat
        type(c_ptr), value :: naik
        type(c_ptr), value :: in
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_gauge_fatten(fat%pointer, naik%pointer, in%pointer, to_c(options))
  end function

  function ql_gauge_flow(out, in, options) result(status)
    type(ql_gauge), intent(in) :: out
    type(ql_gauge), intent(in) :: in
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_flow(out, in, options) bind(C, name="ql_gauge_flow")
        import
        type(c_ptr), value :: out
        type(c_ptr), value :: in
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_gauge_flow(out%pointer, in%pointer, to_c(options))
  end function

  function ql_gauge_field_strength(gauge, energy, charge) result(status)
    type(ql_gauge), intent(in) :: gauge
    real(c_double), intent(out) :: energy
    real(c_double), intent(out) :: charge
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_field_strength(gauge, energy, charge) bind(C, name="ql_gauge_field_strength")
        import
        type(c_ptr), value :: gauge
        real(c_double), intent(out) :: energy
        real(c_double), intent(out) :: charge
      end function
    end interface
    status = c_gauge_field_strength(gauge%pointer, energy, charge)
  end function

  function ql_gauge_plaquette(gauge, plaquette) result(status)
    type(ql_gauge), intent(in) :: gauge
    real(c_double), intent(out) :: plaquette
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_plaquette(gauge, plaquette) bind(C, name="ql_gauge_plaquette")
        import
        type(c_ptr), value :: gauge
        real(c_double), intent(out) :: plaquette
      end function
    end interface
    status = c_gauge_plaquette(gauge%pointer, plaquette)
  end function

  function ql_operator_create(out, gauge, options) result(status)
    type(ql_operator), intent(out) :: out
    type(ql_gauge), intent(in) :: gauge
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_operator_create(out, gauge, options) bind(C, name="ql_operator_create")
        import
        type(c_ptr) :: out
        type(c_ptr), value :: gauge
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_operator_create(out%pointer, gauge%pointer, to_c(options))
  end function

  function ql_operator_set(op, key, value) result(status)
    type(ql_operator), intent(in) :: op
    character(*), intent(in) :: key
    real(c_double), intent(in) :: value
    integer(c_int) :: status
    interface
      integer(c_int) function c_operator_set(op, key, value) bind(C, name="ql_operator_set")
        import
        type(c_ptr), value :: op
        character(kind=c_char), intent(in) :: key(*)
        real(c_double), value :: value
      end function
    end interface
    status = c_operator_set(op%pointer, to_c(key), value)
  end function

  function ql_operator_set_links(op, role, gauge) result(status)
    type(ql_operator), intent(in) :: op
    character(*), intent(in) :: role
    type(ql_gauge), intent(in) :: gauge
    integer(c_int) :: status
    interface
      integer(c_int) function c_operator_set_links(op, role, gauge) bind(C, name="ql_operator_set_links")
        import
        type(c_ptr), value :: op
        character(kind=c_char), intent(in) :: role(*)
        type(c_ptr), value :: gauge
      end function
    end interface
    status = c_operator_set_links(op%pointer, to_c(role), gauge%pointer)
  end function

  function ql_apply(op, part, layout, count, out, in) result(status)
    type(ql_operator), intent(in) :: op
    integer(c_int), intent(in) :: part
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    type(*), intent(inout) :: out(*)
    type(*), intent(in) :: in(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_apply(op, part, layout, count, out, in) bind(C, name="ql_apply")
        import
        type(c_ptr), value :: op
        integer(c_int), value :: part
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        type(*), intent(inout) :: out(*)
        type(*), intent(in) :: in(*)
      end function
    end interface
    status = c_apply(op%pointer, part, layout%pointer, count, out, in)
  end function

  function ql_operator_check(op, part, layout, result, in, difference) result(status)
    type(ql_operator), intent(in) :: op
    integer(c_int), intent(in) :: part
    type(ql_layout), intent(in) :: layout
    type(*), intent(in) :: result(*)
    type(*), intent(in) :: in(*)
    real(c_double), intent(out), optional :: difference
    integer(c_int) :: status
    interface
      integer(c_int) function c_operator_check(op, part, layout, result, in, &
          difference) bind(C, name="ql_operator_check")
        import
        type(c_ptr), value :: op
        integer(c_int), value :: part
        type(c_ptr), value :: layout
        type(*), intent(in) :: result(*)
        type(*), intent(in) :: in(*)
        real(c_double), intent(out), optional :: difference
      end function
    end interface
    status = c_operator_check(op%pointer, part, layout%pointer, result, in, difference)
  end function

  function ql_solver_create(out, op, options) result(status)
    type(ql_solver), intent(out) :: out
    type(ql_operator), intent(in) :: op
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_solver_create(out, op, options) bind(C, name="ql_solver_create")
        import
        type(c_ptr) :: out
        type(c_ptr), value :: op
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_solver_create(out%pointer, op%pointer, to_c(options))
  end function

  function ql_solver_set(solver, key, value) result(status)
    type(ql_solver), intent(in) :: solver
    character(*), intent(in) :: key
    real(c_double), intent(in) :: value
    integer(c_int) :: status
    interface
      integer(c_int) function c_solver_set(solver, key, value) bind(C, name="ql_solver_set")
        import
        type(c_ptr), value :: solver
        character(kind=c_char), intent(in) :: key(*)
        real(c_double), value :: value
      end function
    end interface
    status = c_solver_set(solver%pointer, to_c(key), value)
  end function

  function ql_solver_configure(solver, options) result(status)
    type(ql_solver), intent(in) :: solver
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_solver_configure(solver, options) bind(C, name="ql_solver_configure")
        import
        type(c_ptr), value :: solver
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_solver_configure(solver%pointer, to_c(options))
  end function

  function ql_solve(solver, layout, count, x, b) result(status)
    type(ql_solver), intent(in) :: solver
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    type(*), intent(inout) :: x(*)
    type(*), intent(in) :: b(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_solve(solver, layout, count, x, b) bind(C, name="ql_solve")
        import
        type(c_ptr), value :: solver
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        type(*), intent(inout) :: x(*)
        type(*), intent(in) :: b(*)
      end function
    end interface
    status = c_solve(solver%pointer, layout%pointer, count, x, b)
  end function

  function ql_solve_shifts(solver, layout, count, shifts, tolerances, x, b) result(status)
    type(ql_solver), intent(in) :: solver
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    real(c_double), intent(in) :: shifts(*)
    real(c_double), intent(in), optional :: tolerances(*)
    type(*), intent(inout) :: x(*)
    type(*), intent(in) :: b(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_solve_shifts(solver, layout, count, shifts, tolerances, x, &
          b) bind(C, name="ql_solve_shifts")
        import
        type(c_ptr), value :: solver
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        real(c_double), intent(in) :: shifts(*)
        real(c_double), intent(in), optional :: tolerances(*)
        type(*), intent(inout) :: x(*)
        type(*), intent(in) :: b(*)
      end function
    end interface
    status = c_solve_shifts(solver%pointer, layout%pointer, count, shifts, tolerances, x, b)
  end function

  function ql_solver_setup(solver) result(status)
    type(ql_solver), intent(in) :: solver
    integer(c_int) :: status
    interface
      integer(c_int) function c_solver_setup(solver) bind(C, name="ql_solver_setup")
        import
        type(c_ptr), value :: solver
      end function
    end interface
    status = c_solver_setup(solver%pointer)
  end function

  function ql_solver_write_setup(solver, path) result(status)
    type(ql_solver), intent(in) :: solver
    character(*), intent(in) :: path
    integer(c_int) :: status
    interface
      integer(c_int) function c_solver_write_setup(solver, path) bind(C, name="ql_solver_write_setup")
        import
        type(c_ptr), value :: solver
        character(kind=c_char), intent(in) :: path(*)
      end function
    end interface
    status = c_solver_write_setup(solver%pointer, to_c(path))
  end function

  function ql_solver_read_setup(solver, path) result(status)
    type(ql_solver), intent(in) :: solver
    character(*), intent(in) :: path
    integer(c_int) :: status
    interface
      integer(c_int) function c_solver_read_setup(solver, path) bind(C, name="ql_solver_read_setup")
        import
        type(c_ptr), value :: solver
        character(kind=c_char), intent(in) :: path(*)
      end function
    end interface
    status = c_solver_read_setup(solver%pointer, to_c(path))
  end function

  function ql_eigensolve(solver, layout, count, values, vectors) result(status)
    type(ql_solver), intent(in) :: solver
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    real(c_double), intent(out) :: values(*)
    type(*), intent(inout), optional :: vectors(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_eigensolve(solver, layout, count, values, vectors) bind(C, name="ql_eigensolve")
        import
        type(c_ptr), value :: solver
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        real(c_double), intent(out) :: values(*)
        type(*), intent(inout), optional :: vectors(*)
      end function
    end interface
    status = c_eigensolve(solver%pointer, layout%pointer, count, values, vectors)
  end function

  function ql_solver_deflate(solver, layout, count, vectors) result(status)
    type(ql_solver), intent(in) :: solver
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    type(*), intent(in) :: vectors(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_solver_deflate(solver, layout, count, vectors) bind(C, name="ql_solver_deflate")
        import
        type(c_ptr), value :: solver
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        type(*), intent(in) :: vectors(*)
      end function
    end interface
    status = c_solver_deflate(solver%pointer, layout%pointer, count, vectors)
  end function

  function ql_solver_get(solver, key, value) result(status)
    type(ql_solver), intent(in) :: solver
    character(*), intent(in) :: key
    real(c_double), intent(out) :: value
    integer(c_int) :: status
    interface
      integer(c_int) function c_solver_get(solver, key, value) bind(C, name="ql_solver_get")
        import
        type(c_ptr), value :: solver
        character(kind=c_char), intent(in) :: key(*)
        real(c_double), intent(out) :: value
      end function
    end interface
    status = c_solver_get(solver%pointer, to_c(key), value)
  end function

  function ql_solver_get_at(solver, key, index, value) result(status)
    type(ql_solver), intent(in) :: solver
    character(*), intent(in) :: key
    integer(c_int), intent(in) :: index
    real(c_double), intent(out) :: value
    integer(c_int) :: status
    interface
      integer(c_int) function c_solver_get_at(solver, key, index, value) bind(C, name="ql_solver_get_at")
        import
        type(c_ptr), value :: solver
        character(kind=c_char), intent(in) :: key(*)
        integer(c_int), value :: index
        real(c_double), intent(out) :: value
      end function
    end interface
    status = c_solver_get_at(solver%pointer, to_c(key), index, value)
  end function

  function ql_gauge_action(gauge, options, layout, value, force) result(status)
    type(ql_gauge), intent(in) :: gauge
    character(*), intent(in), optional :: options
    type(ql_layout), intent(in) :: layout
    real(c_double), intent(out), optional :: value
    type(*), intent(inout), optional :: force(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_action(gauge, options, layout, value, force) bind(C, name="ql_gauge_action")
        import
        type(c_ptr), value :: gauge
        character(kind=c_char), intent(in) :: options(*)
        type(c_ptr), value :: layout
        real(c_double), intent(out), optional :: value
        type(*), intent(inout), optional :: force(*)
      end function
    end interface
    status = c_gauge_action(gauge%pointer, to_c(options), layout%pointer, value, force)
  end function

  function ql_gauge_loops(gauge, loops, count, weights, layout, value, force) result(status)
    type(ql_gauge), intent(in) :: gauge
    character(*), intent(in) :: loops
    integer(c_int), intent(in) :: count
    real(c_double), intent(in) :: weights(*)
    type(ql_layout), intent(in) :: layout
    real(c_double), intent(out), optional :: value
    type(*), intent(inout), optional :: force(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_loops(gauge, loops, count, weights, layout, value, &
          force) bind(C, name="ql_gauge_loops")
        import
        type(c_ptr), value :: gauge
        character(kind=c_char), intent(in) :: loops(*)
        integer(c_int), value :: count
        real(c_double), intent(in) :: weights(*)
        type(c_ptr), value :: layout
        real(c_double), intent(out), optional :: value
        type(*), intent(inout), optional :: force(*)
      end function
    end interface
    status = c_gauge_loops(gauge%pointer, to_c(loops), count, weights, layout%pointer, value, force)
  end function

  function ql_gauge_clover_force(gauge, layout, force, tensor) result(status)
    type(ql_gauge), intent(in) :: gauge
    type(ql_layout), intent(in) :: layout
    type(*), intent(inout) :: force(*)
    type(*), intent(in) :: tensor(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_clover_force(gauge, layout, force, &
          tensor) bind(C, name="ql_gauge_clover_force")
        import
        type(c_ptr), value :: gauge
        type(c_ptr), value :: layout
        type(*), intent(inout) :: force(*)
        type(*), intent(in) :: tensor(*)
      end function
    end interface
    status = c_gauge_clover_force(gauge%pointer, layout%pointer, force, tensor)
  end function

  function ql_gauge_update(gauge, layout, step, momenta) result(status)
    type(ql_gauge), intent(in) :: gauge
    type(ql_layout), intent(in) :: layout
    real(c_double), intent(in) :: step
    type(*), intent(in) :: momenta(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_update(gauge, layout, step, momenta) bind(C, name="ql_gauge_update")
        import
        type(c_ptr), value :: gauge
        type(c_ptr), value :: layout
        real(c_double), value :: step
        type(*), intent(in) :: momenta(*)
      end function
    end interface
    status = c_gauge_update(gauge%pointer, layout%pointer, step, momenta)
  end function

  function ql_gauge_reunitarise(gauge, change) result(status)
    type(ql_gauge), intent(in) :: gauge
    real(c_double), intent(out), optional :: change
    integer(c_int) :: status
    interface
      integer(c_int) function c_gauge_reunitarise(gauge, change) bind(C, name="ql_gauge_reunitarise")
        import
        type(c_ptr), value :: gauge
        real(c_double), intent(out), optional :: change
      end function
    end interface
    status = c_gauge_reunitarise(gauge%pointer, change)
  end function

  function ql_force(op, part, layout, count, weights, force, y, x) result(status)
    type(ql_operator), intent(in) :: op
    integer(c_int), intent(in) :: part
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    real(c_double), intent(in) :: weights(*)
    type(*), intent(inout) :: force(*)
    type(*), intent(in) :: y(*)
    type(*), intent(in) :: x(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_force(op, part, layout, count, weights, force, y, x) bind(C, name="ql_force")
        import
        type(c_ptr), value :: op
        integer(c_int), value :: part
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        real(c_double), intent(in) :: weights(*)
        type(*), intent(inout) :: force(*)
        type(*), intent(in) :: y(*)
        type(*), intent(in) :: x(*)
      end function
    end interface
    status = c_force(op%pointer, part, layout%pointer, count, weights, force, y, x)
  end function

  function ql_site_log_det(op, part, layout, value, force) result(status)
    type(ql_operator), intent(in) :: op
    integer(c_int), intent(in) :: part
    type(ql_layout), intent(in) :: layout
    real(c_double), intent(out) :: value
    type(*), intent(inout), optional :: force(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_site_log_det(op, part, layout, value, force) bind(C, name="ql_site_log_det")
        import
        type(c_ptr), value :: op
        integer(c_int), value :: part
        type(c_ptr), value :: layout
        real(c_double), intent(out) :: value
        type(*), intent(inout), optional :: force(*)
      end function
    end interface
    status = c_site_log_det(op%pointer, part, layout%pointer, value, force)
  end function

  function ql_force_add(op, part, layout, count, weights, y, x) result(status)
    type(ql_operator), intent(in) :: op
    integer(c_int), intent(in) :: part
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    real(c_double), intent(in) :: weights(*)
    type(*), intent(in) :: y(*)
    type(*), intent(in) :: x(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_force_add(op, part, layout, count, weights, y, x) bind(C, name="ql_force_add")
        import
        type(c_ptr), value :: op
        integer(c_int), value :: part
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        real(c_double), intent(in) :: weights(*)
        type(*), intent(in) :: y(*)
        type(*), intent(in) :: x(*)
      end function
    end interface
    status = c_force_add(op%pointer, part, layout%pointer, count, weights, y, x)
  end function

  function ql_force_add_log_det(op, part, weight) result(status)
    type(ql_operator), intent(in) :: op
    integer(c_int), intent(in) :: part
    real(c_double), intent(in) :: weight
    integer(c_int) :: status
    interface
      integer(c_int) function c_force_add_log_det(op, part, weight) bind(C, name="ql_force_add_log_det")
        import
        type(c_ptr), value :: op
        integer(c_int), value :: part
        real(c_double), value :: weight
      end function
    end interface
    status = c_force_add_log_det(op%pointer, part, weight)
  end function

  function ql_force_finish(op, layout, force, clover_force) result(status)
    type(ql_operator), intent(in) :: op
    type(ql_layout), intent(in) :: layout
    type(*), intent(inout) :: force(*)
    type(*), intent(inout), optional :: clover_force(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_force_finish(op, layout, force, clover_force) bind(C, name="ql_force_finish")
        import
        type(c_ptr), value :: op
        type(c_ptr), value :: layout
        type(*), intent(inout) :: force(*)
        type(*), intent(inout), optional :: clover_force(*)
      end function
    end interface
    status = c_force_finish(op%pointer, layout%pointer, force, clover_force)
  end function

  function ql_field_create(out, op, options) result(status)
    type(ql_field), intent(out) :: out
    type(ql_operator), intent(in) :: op
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_create(out, op, options) bind(C, name="ql_field_create")
        import
        type(c_ptr) :: out
        type(c_ptr), value :: op
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_field_create(out%pointer, op%pointer, to_c(options))
  end function

  function ql_field_import(field, layout, data) result(status)
    type(ql_field), intent(in) :: field
    type(ql_layout), intent(in) :: layout
    type(*), intent(in) :: data(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_import(field, layout, data) bind(C, name="ql_field_import")
        import
        type(c_ptr), value :: field
        type(c_ptr), value :: layout
        type(*), intent(in) :: data(*)
      end function
    end interface
    status = c_field_import(field%pointer, layout%pointer, data)
  end function

  function ql_field_export(field, layout, data) result(status)
    type(ql_field), intent(in) :: field
    type(ql_layout), intent(in) :: layout
    type(*), intent(inout) :: data(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_export(field, layout, data) bind(C, name="ql_field_export")
        import
        type(c_ptr), value :: field
        type(c_ptr), value :: layout
        type(*), intent(inout) :: data(*)
      end function
    end interface
    status = c_field_export(field%pointer, layout%pointer, data)
  end function

  function ql_field_write(field, sources, path, options) result(status)
    type(ql_field), intent(in) :: field
    type(ql_field), intent(in) :: sources
    character(*), intent(in) :: path
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_write(field, sources, path, options) bind(C, name="ql_field_write")
        import
        type(c_ptr), value :: field
        type(c_ptr), value :: sources
        character(kind=c_char), intent(in) :: path(*)
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_field_write(field%pointer, sources%pointer, to_c(path), to_c(options))
  end function

  function ql_field_file_count(path, dims, count) result(status)
    character(*), intent(in) :: path
    integer(c_int), intent(out) :: dims(4)
    integer(c_int), intent(out) :: count
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_file_count(path, dims, count) bind(C, name="ql_field_file_count")
        import
        character(kind=c_char), intent(in) :: path(*)
        integer(c_int), intent(out) :: dims(4)
        integer(c_int), intent(out) :: count
      end function
    end interface
    status = c_field_file_count(to_c(path), dims, count)
  end function

  function ql_field_read(field, sources, path, options) result(status)
    type(ql_field), intent(in) :: field
    type(ql_field), intent(in) :: sources
    character(*), intent(in) :: path
    character(*), intent(in), optional :: options
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_read(field, sources, path, options) bind(C, name="ql_field_read")
        import
        type(c_ptr), value :: field
        type(c_ptr), value :: sources
        character(kind=c_char), intent(in) :: path(*)
        character(kind=c_char), intent(in) :: options(*)
      end function
    end interface
    status = c_field_read(field%pointer, sources%pointer, to_c(path), to_c(options))
  end function

  function ql_field_copy(out, in) result(status)
    type(ql_field), intent(in) :: out
    type(ql_field), intent(in) :: in
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_copy(out, in) bind(C, name="ql_field_copy")
        import
        type(c_ptr), value :: out
        type(c_ptr), value :: in
      end function
    end interface
    status = c_field_copy(out%pointer, in%pointer)
  end function

  function ql_field_axpby(out, a, x, b, y) result(status)
    type(ql_field), intent(in) :: out
    complex(c_double_complex), intent(in) :: a(*)
    type(ql_field), intent(in) :: x
    complex(c_double_complex), intent(in) :: b(*)
    type(ql_field), intent(in) :: y
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_axpby(out, a, x, b, y) bind(C, name="ql_field_axpby")
        import
        type(c_ptr), value :: out
        complex(c_double_complex), intent(in) :: a(*)
        type(c_ptr), value :: x
        complex(c_double_complex), intent(in) :: b(*)
        type(c_ptr), value :: y
      end function
    end interface
    status = c_field_axpby(out%pointer, a, x%pointer, b, y%pointer)
  end function

  function ql_field_dot(x, y, result) result(status)
    type(ql_field), intent(in) :: x
    type(ql_field), intent(in) :: y
    complex(c_double_complex), intent(out) :: result(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_dot(x, y, result) bind(C, name="ql_field_dot")
        import
        type(c_ptr), value :: x
        type(c_ptr), value :: y
        complex(c_double_complex), intent(out) :: result(*)
      end function
    end interface
    status = c_field_dot(x%pointer, y%pointer, result)
  end function

  function ql_field_apply(op, part, out, in) result(status)
    type(ql_operator), intent(in) :: op
    integer(c_int), intent(in) :: part
    type(ql_field), intent(in) :: out
    type(ql_field), intent(in) :: in
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_apply(op, part, out, in) bind(C, name="ql_field_apply")
        import
        type(c_ptr), value :: op
        integer(c_int), value :: part
        type(c_ptr), value :: out
        type(c_ptr), value :: in
      end function
    end interface
    status = c_field_apply(op%pointer, part, out%pointer, in%pointer)
  end function

  function ql_field_solve(solver, x, b) result(status)
    type(ql_solver), intent(in) :: solver
    type(ql_field), intent(in) :: x
    type(ql_field), intent(in) :: b
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_solve(solver, x, b) bind(C, name="ql_field_solve")
        import
        type(c_ptr), value :: solver
        type(c_ptr), value :: x
        type(c_ptr), value :: b
      end function
    end interface
    status = c_field_solve(solver%pointer, x%pointer, b%pointer)
  end function

  function ql_shift(op, axis, way, layout, count, out, in) result(status)
    type(ql_operator), intent(in) :: op
    integer(c_int), intent(in) :: axis
    integer(c_int), intent(in) :: way
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    type(*), intent(inout) :: out(*)
    type(*), intent(in) :: in(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_shift(op, axis, way, layout, count, out, in) bind(C, name="ql_shift")
        import
        type(c_ptr), value :: op
        integer(c_int), value :: axis
        integer(c_int), value :: way
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        type(*), intent(inout) :: out(*)
        type(*), intent(in) :: in(*)
      end function
    end interface
    status = c_shift(op%pointer, axis, way, layout%pointer, count, out, in)
  end function

  function ql_field_shift(op, axis, way, out, in) result(status)
    type(ql_operator), intent(in) :: op
    integer(c_int), intent(in) :: axis
    integer(c_int), intent(in) :: way
    type(ql_field), intent(in) :: out
    type(ql_field), intent(in) :: in
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_shift(op, axis, way, out, in) bind(C, name="ql_field_shift")
        import
        type(c_ptr), value :: op
        integer(c_int), value :: axis
        integer(c_int), value :: way
        type(c_ptr), value :: out
        type(c_ptr), value :: in
      end function
    end interface
    status = c_field_shift(op%pointer, axis, way, out%pointer, in%pointer)
  end function

  function ql_smear(op, options, layout, count, out, in) result(status)
    type(ql_operator), intent(in) :: op
    character(*), intent(in), optional :: options
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    type(*), intent(inout) :: out(*)
    type(*), intent(in) :: in(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_smear(op, options, layout, count, out, in) bind(C, name="ql_smear")
        import
        type(c_ptr), value :: op
        character(kind=c_char), intent(in) :: options(*)
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        type(*), intent(inout) :: out(*)
        type(*), intent(in) :: in(*)
      end function
    end interface
    status = c_smear(op%pointer, to_c(options), layout%pointer, count, out, in)
  end function

  function ql_field_smear(op, options, out, in) result(status)
    type(ql_operator), intent(in) :: op
    character(*), intent(in), optional :: options
    type(ql_field), intent(in) :: out
    type(ql_field), intent(in) :: in
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_smear(op, options, out, in) bind(C, name="ql_field_smear")
        import
        type(c_ptr), value :: op
        character(kind=c_char), intent(in) :: options(*)
        type(c_ptr), value :: out
        type(c_ptr), value :: in
      end function
    end interface
    status = c_field_smear(op%pointer, to_c(options), out%pointer, in%pointer)
  end function

  function ql_noise_count(op, options, count) result(status)
    type(ql_operator), intent(in) :: op
    character(*), intent(in), optional :: options
    integer(c_int), intent(out) :: count
    integer(c_int) :: status
    interface
      integer(c_int) function c_noise_count(op, options, count) bind(C, name="ql_noise_count")
        import
        type(c_ptr), value :: op
        character(kind=c_char), intent(in) :: options(*)
        integer(c_int), intent(out) :: count
      end function
    end interface
    status = c_noise_count(op%pointer, to_c(options), count)
  end function

  function ql_noise(op, options, first, layout, count, out) result(status)
    type(ql_operator), intent(in) :: op
    character(*), intent(in), optional :: options
    integer(c_int), intent(in) :: first
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    type(*), intent(inout) :: out(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_noise(op, options, first, layout, count, out) bind(C, name="ql_noise")
        import
        type(c_ptr), value :: op
        character(kind=c_char), intent(in) :: options(*)
        integer(c_int), value :: first
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        type(*), intent(inout) :: out(*)
      end function
    end interface
    status = c_noise(op%pointer, to_c(options), first, layout%pointer, count, out)
  end function

  function ql_field_noise(field, options, first) result(status)
    type(ql_field), intent(in) :: field
    character(*), intent(in), optional :: options
    integer(c_int), intent(in) :: first
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_noise(field, options, first) bind(C, name="ql_field_noise")
        import
        type(c_ptr), value :: field
        character(kind=c_char), intent(in) :: options(*)
        integer(c_int), value :: first
      end function
    end interface
    status = c_field_noise(field%pointer, to_c(options), first)
  end function

  function ql_contract(op, layout, count, x, y, momentum_count, momenta, result) result(status)
    type(ql_operator), intent(in) :: op
    type(ql_layout), intent(in) :: layout
    integer(c_int), intent(in) :: count
    type(*), intent(in) :: x(*)
    type(*), intent(in) :: y(*)
    integer(c_int), intent(in) :: momentum_count
    integer(c_int), intent(in) :: momenta(*)
    complex(c_double_complex), intent(out) :: result(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_contract(op, layout, count, x, y, momentum_count, momenta, &
          result) bind(C, name="ql_contract")
        import
        type(c_ptr), value :: op
        type(c_ptr), value :: layout
        integer(c_int), value :: count
        type(*), intent(in) :: x(*)
        type(*), intent(in) :: y(*)
        integer(c_int), value :: momentum_count
        integer(c_int), intent(in) :: momenta(*)
        complex(c_double_complex), intent(out) :: result(*)
      end function
    end interface
    status = c_contract(op%pointer, layout%pointer, count, x, y, momentum_count, momenta, result)
  end function

  function ql_field_contract(x, y, momentum_count, momenta, result) result(status)
    type(ql_field), intent(in) :: x
    type(ql_field), intent(in) :: y
    integer(c_int), intent(in) :: momentum_count
    integer(c_int), intent(in) :: momenta(*)
    complex(c_double_complex), intent(out) :: result(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_contract(x, y, momentum_count, momenta, &
          result) bind(C, name="ql_field_contract")
        import
        type(c_ptr), value :: x
        type(c_ptr), value :: y
        integer(c_int), value :: momentum_count
        integer(c_int), intent(in) :: momenta(*)
        complex(c_double_complex), intent(out) :: result(*)
      end function
    end interface
    status = c_field_contract(x%pointer, y%pointer, momentum_count, momenta, result)
  end function

  function ql_mesons(lattice, layout, a, b, momentum_count, momenta, result) result(status)
    type(ql_lattice), intent(in) :: lattice
    type(ql_layout), intent(in) :: layout
    type(*), intent(in) :: a(*)
    type(*), intent(in) :: b(*)
    integer(c_int), intent(in) :: momentum_count
    integer(c_int), intent(in) :: momenta(*)
    complex(c_double_complex), intent(out) :: result(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_mesons(lattice, layout, a, b, momentum_count, momenta, &
          result) bind(C, name="ql_mesons")
        import
        type(c_ptr), value :: lattice
        type(c_ptr), value :: layout
        type(*), intent(in) :: a(*)
        type(*), intent(in) :: b(*)
        integer(c_int), value :: momentum_count
        integer(c_int), intent(in) :: momenta(*)
        complex(c_double_complex), intent(out) :: result(*)
      end function
    end interface
    status = c_mesons(lattice%pointer, layout%pointer, a, b, momentum_count, momenta, result)
  end function

  function ql_field_mesons(a, b, momentum_count, momenta, result) result(status)
    type(ql_field), intent(in) :: a
    type(ql_field), intent(in) :: b
    integer(c_int), intent(in) :: momentum_count
    integer(c_int), intent(in) :: momenta(*)
    complex(c_double_complex), intent(out) :: result(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_mesons(a, b, momentum_count, momenta, result) bind(C, name="ql_field_mesons")
        import
        type(c_ptr), value :: a
        type(c_ptr), value :: b
        integer(c_int), value :: momentum_count
        integer(c_int), intent(in) :: momenta(*)
        complex(c_double_complex), intent(out) :: result(*)
      end function
    end interface
    status = c_field_mesons(a%pointer, b%pointer, momentum_count, momenta, result)
  end function

  function ql_baryons(lattice, layout, up, down, momentum_count, momenta, result) result(status)
    type(ql_lattice), intent(in) :: lattice
    type(ql_layout), intent(in) :: layout
    type(*), intent(in) :: up(*)
    type(*), intent(in) :: down(*)
    integer(c_int), intent(in) :: momentum_count
    integer(c_int), intent(in) :: momenta(*)
    complex(c_double_complex), intent(out) :: result(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_baryons(lattice, layout, up, down, momentum_count, momenta, &
          result) bind(C, name="ql_baryons")
        import
        type(c_ptr), value :: lattice
        type(c_ptr), value :: layout
        type(*), intent(in) :: up(*)
        type(*), intent(in) :: down(*)
        integer(c_int), value :: momentum_count
        integer(c_int), intent(in) :: momenta(*)
        complex(c_double_complex), intent(out) :: result(*)
      end function
    end interface
    status = c_baryons(lattice%pointer, layout%pointer, up, down, momentum_count, momenta, result)
  end function

  function ql_field_baryons(up, down, momentum_count, momenta, result) result(status)
    type(ql_field), intent(in) :: up
    type(ql_field), intent(in) :: down
    integer(c_int), intent(in) :: momentum_count
    integer(c_int), intent(in) :: momenta(*)
    complex(c_double_complex), intent(out) :: result(*)
    integer(c_int) :: status
    interface
      integer(c_int) function c_field_baryons(up, down, momentum_count, momenta, &
          result) bind(C, name="ql_field_baryons")
        import
        type(c_ptr), value :: up
        type(c_ptr), value :: down
        integer(c_int), value :: momentum_count
        integer(c_int), intent(in) :: momenta(*)
        complex(c_double_complex), intent(out) :: result(*)
      end function
    end interface
    status = c_field_baryons(up%pointer, down%pointer, momentum_count, momenta, result)
  end function

  subroutine ql_lattice_destroy(lattice)
    type(ql_lattice), intent(inout) :: lattice
    interface
      subroutine c_lattice_destroy(lattice) bind(C, name="ql_lattice_destroy")
        import
        type(c_ptr), value :: lattice
      end subroutine
    end interface
    call c_lattice_destroy(taken(lattice%pointer))
  end subroutine

  subroutine ql_layout_destroy(layout)
    type(ql_layout), intent(inout) :: layout
    interface
      subroutine c_layout_destroy(layout) bind(C, name="ql_layout_destroy")
        import
        type(c_ptr), value :: layout
      end subroutine
    end interface
    call c_layout_destroy(taken(layout%pointer))
  end subroutine

  subroutine ql_gauge_destroy(gauge)
    type(ql_gauge), intent(inout) :: gauge
    interface
      subroutine c_gauge_destroy(gauge) bind(C, name="ql_gauge_destroy")
        import
        type(c_ptr), value :: gauge
      end subroutine
    end interface
    call c_gauge_destroy(taken(gauge%pointer))
  end subroutine

  subroutine ql_field_destroy(field)
    type(ql_field), intent(inout) :: field
    interface
      subroutine c_field_destroy(field) bind(C, name="ql_field_destroy")
        import
        type(c_ptr), value :: field
      end subroutine
    end interface
    call c_field_destroy(taken(field%pointer))
  end subroutine

  subroutine ql_operator_destroy(op)
    type(ql_operator), intent(inout) :: op
    interface
      subroutine c_operator_destroy(op) bind(C, name="ql_operator_destroy")
        import
        type(c_ptr), value :: op
      end subroutine
    end interface
    call c_operator_destroy(taken(op%pointer))
  end subroutine

  subroutine ql_solver_destroy(solver)
    type(ql_solver), intent(inout) :: solver
    interface
      subroutine c_solver_destroy(solver) bind(C, name="ql_solver_destroy")
        import
        type(c_ptr), value :: solver
      end subroutine
    end interface
    call c_solver_destroy(taken(solver%pointer))
  end subroutine

end module
