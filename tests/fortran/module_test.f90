! Every kind of argument that the module converts.
module listener
  implicit none
  character(:), allocatable :: heard
  integer :: heard_level = 0
contains
  subroutine listen(level, message)
    integer, intent(in) :: level
    character(*), intent(in) :: message
    heard_level = level
    heard = message
  end subroutine

  integer function always()
    always = 1
  end function
end module

program module_test
  use, intrinsic :: iso_c_binding
  use listener
  use quarkline
  implicit none

  integer, parameter :: dims(4) = [4, 2, 6, 4], sites = product(dims), dp = c_double
  type(ql_lattice) :: lattice
  type(ql_gauge) :: gauge
  type(ql_operator) :: op
  complex(dp) :: b(3, 4, sites), m_b(3, 4, sites)
  integer :: i

  call ok(ql_lattice_create(lattice, dims, "backend=scalar      "))
  call ok(ql_gauge_create(gauge, lattice))
  call ok(ql_gauge_heatbath(gauge, "beta=6 updates=1"))
  call ok(ql_operator_create(op, gauge, "action=clover csw=1.3d0"))
  call ok(ql_operator_set(op, "kappa   ", 0.11_dp))
  b = reshape([(cmplx(sin(real(i, dp)**2), cos(3.0_dp * i), dp), i=1, size(b))], shape(b))
  call ok(ql_apply(op, QL_M, QL_PLAIN, 1, m_b, b))

  call strings()
  call arrays()
  call layouts()
  call solves()
  call fields()
  call doublets()
  call dynamics()
  call measurements()
  call propagators()
  call messages()
  call ql_operator_destroy(op)
  call ql_operator_destroy(op)
  call require(ql_apply(op, QL_M, QL_PLAIN, 1, m_b, b) == QL_INVALID_ARGUMENT, "a destroyed handle is null")
  call ql_gauge_destroy(gauge)
  call ql_lattice_destroy(lattice)

contains

  subroutine require(holds, fact)
    logical, intent(in) :: holds
    character(*), intent(in) :: fact
    if (.not. holds) error stop "it does not hold that " // fact
  end subroutine

  subroutine ok(status)
    integer, intent(in) :: status
    if (status /= QL_OK) error stop ql_last_error()
  end subroutine

  subroutine strings()
    character(:), allocatable :: name
    character(60) :: path
    integer :: found(4), unit
    call ok(ql_lattice_backend(lattice, name))
    call require(name == "scalar" .and. len(name) == 6, "a string comes back with its own length")
    call require(ql_lattice_backend(ql_lattice(), name) == QL_INVALID_ARGUMENT, "a null handle is refused")
    call require(ql_last_error() == "ql_lattice_backend: lattice is NULL", "an error is explained")
    name = ql_version()
    call require(verify(name, "0123456789.") == 0 .and. len(name) >= 5, "there is a version")

    path = "from the module.nersc"
    call ok(ql_gauge_write(gauge, path))
    call ok(ql_file_dims(path, found))
    call require(all(found == dims), "a file gives its extents")
    open (newunit=unit, file=path, status="old")
    close (unit, status="delete")
  end subroutine

  subroutine arrays()
    complex(dp), allocatable :: wide(:, :, :, :, :, :, :)
    real(dp) :: difference
    integer :: origin(4)
    allocate (wide(2, 3, 4, 4, 2, 6, 4), source=(7.0_dp, 0.0_dp))
    call ok(ql_apply(op, QL_M, QL_PLAIN, 1, wide(2, :, :, :, :, :, :), b))
    call require(all(abs(reshape(wide(2, :, :, :, :, :, :), shape(b)) - m_b) <= 0), "a section is written")
    call require(all(abs(wide(1, :, :, :, :, :, :) - 7) <= 0), "nothing beside it is written")

    call ok(ql_operator_check(op, QL_M, QL_PLAIN, m_b, b))
    call require(ql_operator_check(op, QL_M, QL_PLAIN, 3 * m_b, b, difference) == QL_MISMATCH, "3 M is not M")
    call require(abs(difference - 2) < 1e-12_dp, "an optional result is filled")
    origin = 1
    call ok(ql_lattice_local(lattice, origin=origin))
    call require(all(origin == 0), "an optional array is filled")
  end subroutine

  subroutine layouts()
    type(ql_layout) :: layout
    complex(c_float_complex), target :: first(3, 4, sites), second(3, 4, sites)
    type(c_ptr) :: list(2)
    call ok(ql_layout_create(layout, lattice, "precision=32 separate=fields"))
    call ok(ql_layout_set_sites(layout, [(i, i=sites, 1, -1)], 1))
    first = cmplx(b(:, :, sites:1:-1), kind=c_float)
    second = 2 * first
    list = [c_loc(first), c_loc(second)]
    call ok(ql_apply(op, QL_M, layout, 2, list, (list)))
    call require(all(abs(second(:, :, sites:1:-1) - 2 * m_b) < 1e-5_dp), "floats pass by a table and a list")
    call ql_layout_destroy(layout)
  end subroutine

  subroutine solves()
    type(ql_solver) :: solver
    complex(dp), allocatable :: x(:, :, :, :)
    real(dp) :: loose, tight
    allocate (x(3, 4, sites, 2))
    call ok(ql_solver_create(solver, op))
    call ok(ql_solve(solver, QL_PLAIN, 1, x, m_b))
    call require(all(abs(x(:, :, :, 1) - b) < 1e-8_dp), "a solve undoes the operator")
    call ok(ql_solve_shifts(solver, QL_PLAIN, 2, [0.1_dp, 0.1_dp], [1e-3_dp, 1e-9_dp], x, b))
    call ok(ql_solver_get_at(solver, "residual", 0, loose))
    call ok(ql_solver_get_at(solver, "residual", 1, tight))
    call require(loose > 1e-6_dp .and. tight <= 1e-9_dp, "each shift has its tolerance")
    call ok(ql_solve_shifts(solver, QL_PLAIN, 2, [0.1_dp, 0.2_dp], x=x, b=b))
    call ok(ql_solver_get(solver, "residual", tight))
    call require(tight <= 1e-10_dp, "absent tolerances are the solver's")
    call ok(ql_solver_configure(solver, "tolerance=1e-3"))
    call ok(ql_solve(solver, QL_PLAIN, 1, x, b))
    call ok(ql_solver_get(solver, "residual", loose))
    call require(loose > 1e-6_dp .and. loose <= 1e-3_dp, "a solver takes new options")
    call ql_solver_destroy(solver)
  end subroutine

  subroutine fields()
    type(ql_field) :: x, y
    complex(dp) :: x_y(1)
    call ok(ql_field_create(x, op))
    call ok(ql_field_create(y, op))
    call ok(ql_field_import(x, QL_PLAIN, b))
    call ok(ql_field_apply(op, QL_M, y, x))
    call ok(ql_field_axpby(y, [(0.0_dp, 2.0_dp)], x, [(1.0_dp, 0.0_dp)], y))
    call ok(ql_field_dot(x, y, x_y))
    call require(abs(x_y(1) - sum(conjg(b) * ((0, 2) * b + m_b))) < 1e-10_dp, "coefficients and sums are complex")
    call ql_field_destroy(x)
    call ql_field_destroy(y)
  end subroutine

  subroutine doublets()
    type(ql_lattice) :: open_lattice
    type(ql_gauge) :: links
    type(ql_operator) :: pair, up
    character(*), parameter :: shared = " kappa=0.11 csw=1.3d0 cf=0.95 clover_form=exponential"
    complex(dp), save :: both(3, 4, 2, sites), m_both(3, 4, 2, sites), m_up(3, 4, sites)
    integer, parameter :: slice = sites / dims(4)
    call ok(ql_lattice_create(open_lattice, dims, "time_boundary=open"))
    call ok(ql_gauge_create(links, open_lattice))
    call ok(ql_gauge_heatbath(links, "beta=6 updates=1"))
    call ok(ql_operator_create(pair, links, "action=doublet mu_bar=0.2 epsilon_bar=0.1" // shared))
    call ok(ql_operator_create(up, links, "action=clover mu_even=0.2 mu_odd=0.2" // shared))
    both = 0
    both(:, :, 1, :) = b
    call ok(ql_apply(pair, QL_M, QL_PLAIN, 1, m_both, both))
    call ok(ql_apply(up, QL_M, QL_PLAIN, 1, m_up, b))
    call require(all(abs(m_both(:, :, 1, :) - m_up) < 1e-13_dp), "the first flavour has the twisted mass mu_bar")
    m_up(:, :, slice + 1:3 * slice) = -2 * 0.11_dp * 0.1_dp * b(:, :, slice + 1:3 * slice)
    call require(all(abs(m_both(:, :, 2, :) - m_up) < 1e-13_dp), "epsilon_bar mixes the flavours")
    call require(all(abs(m_both(:, :, :, :slice)) <= 0), "quarks vanish on an open boundary")
    call ql_operator_destroy(pair)
    call ql_operator_destroy(up)
    call ql_gauge_destroy(links)
    call ql_lattice_destroy(open_lattice)
  end subroutine

  subroutine dynamics()
    type(ql_gauge) :: moved
    complex(dp), dimension(3, 3, 4, sites), save :: force, other
    complex(dp), save :: tensor(3, 3, 6, sites)
    real(dp) :: before, after, plaquette, energy, charge
    tensor = 0
    tensor(1, 1, 1, :) = (0, 1)
    call ok(ql_gauge_clover_force(gauge, QL_PLAIN, force, tensor))
    call require(all(abs(force(:, :, 3:4, :)) <= 0) .and. any(abs(force(:, :, 1:2, :)) > 0), "the first plane is xy")
    call ok(ql_gauge_create(moved, lattice))
    call ok(ql_gauge_flow(moved, gauge, "flow_time=0.1"))
    call ok(ql_gauge_field_strength(moved, energy, charge))
    call require(energy > 0 .and. abs(charge) > 0, "the flowed links have a field strength")
    call ok(ql_gauge_action(moved, "beta=2", QL_PLAIN, before, force))
    call ok(ql_gauge_update(moved, QL_PLAIN, 1e-7_dp, force))
    call ok(ql_gauge_reunitarise(moved))
    call ok(ql_gauge_loops(moved, "xyXY xzXZ xtXT yzYZ ytYT ztZT", 6, [(2.0_dp, i=1, 6)], QL_PLAIN, after))
    call require(abs((after - before) / (2e-7_dp * sum(abs(force)**2)) - 1) < 1e-5_dp, "a force is a slope")
    call ok(ql_gauge_fatten(moved, ql_gauge(), gauge, "one_link=2"))
    call ok(ql_gauge_plaquette(gauge, before))
    call ok(ql_gauge_plaquette(moved, plaquette))
    call require(abs(plaquette - 16 * before) < 1e-13_dp, "the long links may be null")
    call ql_gauge_destroy(moved)

    call ok(ql_force_add(op, QL_M, QL_PLAIN, 1, [1.0_dp], b, m_b))
    call ok(ql_force_add_log_det(op, QL_SITE_EE, -2.0_dp))
    call ok(ql_force_finish(op, QL_PLAIN, force))
    call ok(ql_site_log_det(op, QL_SITE_EE, QL_PLAIN, before, other))
    force = force + 2 * other
    call ok(ql_force(op, QL_M, QL_PLAIN, 1, [1.0_dp], other, b, m_b))
    call require(maxval(abs(force - other)) < 1e-12_dp, "forces add up")
  end subroutine

  subroutine measurements()
    integer, parameter :: at_rest(3) = 0
    type(ql_gauge) :: fixed
    type(ql_field) :: x
    complex(dp) :: out(3, 4, sites), again(3, 4, sites), sums(dims(4), 16), g(3, 3, sites)
    real(dp) :: before, after
    integer :: sources

    call ok(ql_field_create(x, op))
    call ok(ql_shift(op, 3, QL_FORWARD, QL_PLAIN, 1, out, b))
    call ok(ql_field_import(x, QL_PLAIN, out))
    call ok(ql_field_shift(op, 3, QL_BACKWARD, x, x))
    call ok(ql_field_smear(op, "width=1 steps=2", x, x))
    call ok(ql_field_export(x, QL_PLAIN, again))
    call ok(ql_smear(op, "width=1 steps=2", QL_PLAIN, 1, out, b))
    call require(maxval(abs(again - out)) < 1e-13_dp .and. maxval(abs(out - b)) > 0.1_dp, "two shifts cancel")

    call ok(ql_noise_count(op, "dilution=spin,time", sources))
    call require(sources == 4 * dims(4), "dilutions multiply")
    call ok(ql_noise(op, "seed=3 dilution=time", 1, QL_PLAIN, 1, out))
    call ok(ql_contract(op, QL_PLAIN, 1, out, out, 1, at_rest, sums))
    call require(maxval(abs(sums(:, 1) - [0, 3 * sites, 0, 0])) < 1e-10_dp, "noise lies on its slice")
    call ok(ql_field_noise(x, "seed=3 dilution=time", 2))
    call ok(ql_field_contract(x, x, 1, at_rest, sums))
    call require(maxval(abs(sums(:, 1) - [0, 0, 3 * sites, 0])) < 1e-10_dp, "so does that of a field")
    call ql_field_destroy(x)

    call ok(ql_gauge_create(fixed, lattice))
    call ok(ql_gauge_fix(fixed, gauge, "gauge=landau tolerance=1e-4", g))
    call require(abs(sum(abs(g)**2) - 3 * sites) < 1e-10_dp, "the transformation is unitary")
    call ok(ql_gauge_fix(fixed, fixed, "gauge=coulomb tolerance=1e-4"))
    call ok(ql_gauge_plaquette(gauge, before))
    call ok(ql_gauge_plaquette(fixed, after))
    call require(abs(after - before) < 1e-13_dp, "gauge fixing keeps the plaquette")
    call ql_gauge_destroy(fixed)
  end subroutine

  subroutine propagators()
    integer, parameter :: at_rest(3) = 0
    character(*), parameter :: path = "module_test.scidac"
    type(ql_field) :: written, read_back
    complex(dp), allocatable :: s(:, :, :, :)
    complex(dp) :: mesons(dims(4), 16, 16, 2), baryons(dims(4), 16, 2, 2)
    integer :: extents(4), columns, unit

    s = reshape([(cmplx(sin(real(i, dp)**2), cos(3.0_dp * i), dp), i=1, 12 * size(b))], [3, 4, sites, 12])
    call ok(ql_field_create(written, op, "count=12"))
    call ok(ql_field_create(read_back, op, "count=12"))
    call ok(ql_field_import(written, QL_PLAIN, s))
    call ok(ql_field_write(written, ql_field(), path))
    call ok(ql_field_file_count(path, extents, columns))
    call require(all(extents == dims) .and. columns == 12, "a file tells what it holds")
    call ok(ql_field_read(read_back, ql_field(), path))
    open (newunit=unit, file=path)
    close (unit, status="delete")

    call ok(ql_mesons(lattice, QL_PLAIN, s, s, 1, at_rest, mesons(:, :, :, 1)))
    call ok(ql_field_mesons(read_back, written, 1, at_rest, mesons(:, :, :, 2)))
    call require(abs(sum(mesons(:, 16, 16, 1)) / sum(abs(s)**2) - 1) < 1e-12_dp, "the pion is the squared norm")
    call require(all(abs(mesons(:, :, :, 1) - mesons(:, :, :, 2)) <= 0), "fields give the same mesons")
    call ok(ql_baryons(lattice, QL_PLAIN, s, s, 1, at_rest, baryons(:, :, :, 1)))
    call ok(ql_field_baryons(read_back, written, 1, at_rest, baryons(:, :, :, 2)))
    call require(all(abs(baryons(:, :, :, 1) - baryons(:, :, :, 2)) <= 0) .and. any(abs(baryons) > 1), "and baryons")
    call ql_field_destroy(written)
    call ql_field_destroy(read_back)
  end subroutine

  subroutine messages()
    call ok(ql_lattice_set_log(lattice, listen))
    call ok(ql_gauge_heatbath(gauge, "beta=6 updates=1"))
    call require(heard_level == QL_LOG_PROGRESS, "the log reaches a Fortran subroutine")
    call require(index(heard, "heat-bath") > 0, "it gets the message")
    heard_level = 0
    call ok(ql_lattice_set_log(lattice))
    call ok(ql_gauge_heatbath(gauge, "beta=6 updates=1"))
    call require(heard_level == 0, "the log can be stopped")
    call ok(ql_lattice_set_interrupt(lattice, always))
    call require(ql_gauge_heatbath(gauge, "beta=6 updates=1000") == QL_INTERRUPTED, "a function can interrupt")
    call ok(ql_lattice_set_interrupt(lattice))
  end subroutine

end program
