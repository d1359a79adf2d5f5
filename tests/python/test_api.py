"""Every function of the C API, reached through the package and held against a formula."""

import collections
import logging
import pathlib
import re
import tempfile
import unittest
from unittest import mock

import formulas
import numpy
from formulas import DIMS, GAMMAS, LINKS, PRODUCTS, SITES, algebra, assert_near, dagger, exp, half, noise, wilson

import quarkline as ql
from quarkline._library import core

HEADER = (pathlib.Path(__file__).parents[2] / "include/quarkline.h").read_text()
PSI = noise(*SITES, 4, 3)
MASS = 0.2


class OnWilson(unittest.TestCase):
    def setUp(self):
        self.lattice = ql.Lattice(DIMS)
        self.gauge = ql.Gauge(self.lattice, LINKS)
        self.op = ql.Operator(self.gauge, action="wilson", mass=MASS)
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)


class Lattices(OnWilson):
    def test_a_lattice_describes_itself(self):
        lattice = ql.Lattice(numpy.array(DIMS), backend="scalar")
        assert (lattice.dims, lattice.local_dims, lattice.origin) == (DIMS, DIMS, (0, 0, 0, 0))
        assert lattice.backend == "scalar"
        assert ql.colours() == 3
        assert re.fullmatch(r"\d+\.\d+\.\d+", ql.__version__)

    def test_the_log_suits_the_module_logging(self):
        with self.assertLogs("lattice", logging.DEBUG) as logs:
            self.lattice.set_log(logging.getLogger("lattice").log)
            self.gauge.fix(gauge="landau")
            self.lattice.set_log(None)
            self.gauge.fix(gauge="landau")
        (record,) = [record for record in logs.records if record.levelno == logging.INFO]
        assert record.getMessage().startswith("gauge fixing: theta")

    def test_a_layout_takes_numbers_a_table_and_gamma_matrices(self):
        layout = ql.Layout(self.lattice)
        layout.set(precision=32)
        table = numpy.random.default_rng(1).permutation(PSI.size // 12)
        layout.set_sites(table + 1, base=1)
        turn = numpy.linalg.qr(noise(4, 4))[0]
        layout.set_gammas(turn @ GAMMAS @ dagger(turn))

        def theirs(psi):
            return (turn @ psi).reshape(-1, 4, 3)[table.argsort()].astype(numpy.complex64)

        assert_near(self.op.apply(theirs(PSI), layout=layout), theirs(wilson(PSI, MASS)), 1e-6)


class Gauges(OnWilson):
    def test_links_come_back_as_they_were_given(self):
        assert (self.gauge.links() == LINKS).all()
        planes = [formulas.plaquette(LINKS, mu, nu) for mu in range(4) for nu in range(mu)]
        assert_near(self.gauge.plaquette(), numpy.mean(planes))

    def test_a_file_is_read_onto_a_new_lattice_or_a_given_one(self):
        path = self.folder / "two words.nersc"
        self.gauge.write(path)
        assert ql.file_dims(path) == DIMS
        assert_near(ql.Gauge.read(path).links(), LINKS)
        assert ql.Gauge.read(str(path), self.lattice, checksum="verify").lattice is self.lattice

    def test_the_heat_bath_reaches_the_plaquette_of_weak_coupling(self):
        gauge = ql.Gauge(self.lattice)
        gauge.heatbath(beta=100, updates=10)
        assert abs((1 - gauge.plaquette()) * 100 / 2 - 1) < 0.1

    def test_a_short_flow_is_a_step_of_stout_smearing(self):
        smeared = self.gauge.smear(stout_steps=1, rho=1e-4)
        assert self.gauge.flow(flow_time=1e-4, out=self.gauge) is self.gauge
        assert_near(smeared.links() - LINKS, self.gauge.links() - LINKS, 1e-2)

    def test_a_constant_abelian_field_has_its_charge(self):
        t, z, y, x = numpy.indices((8, 8, 8, 8))
        angles = numpy.stack([-8 * y * (x == 7), x, -8 * t * (z == 7), z], axis=-1) * 2 * numpy.pi / 64
        links = exp(1j * angles[..., None, None] * numpy.diag([1, -1, 0]))
        energy, charge = ql.Gauge(ql.Lattice((8, 8, 8, 8)), links).field_strength()
        assert_near(energy, 4 * numpy.sin(2 * numpy.pi / 64) ** 2)
        assert abs(abs(charge) - 2) < 0.01

    def test_fattening_gives_the_fat_and_the_long_links(self):
        long = ql.Gauge(self.lattice)
        assert_near(self.gauge.fatten(one_link=2, naik=3, long=long).links(), 2 * LINKS)
        u = LINKS[..., 0, :, :]
        assert_near(long.links()[..., 0, :, :], 3 * u @ numpy.roll(u, -1, 3) @ numpy.roll(u, -2, 3))

    def test_coulomb_gauge_is_reached_by_the_transformation_that_comes_with_it(self):
        def assert_transformed(fixed, g):
            ahead = numpy.stack([numpy.roll(g, -1, 3 - mu) for mu in range(4)], axis=4)
            assert_near(fixed.links(), g[..., None, :, :] @ LINKS @ dagger(ahead))

        fixed, g = self.gauge.fix(gauge="coulomb", tolerance=1e-20)
        assert_transformed(fixed, g)
        field = numpy.moveaxis(fixed.links() - dagger(fixed.links()), 4, 0)
        divergence = sum(field[mu] - numpy.roll(field[mu], 1, 3 - mu) for mu in range(3))
        assert abs(divergence[..., 0, 1]).max() < 1e-8
        with self.assertRaises(ql.NotConvergedError) as caught:
            self.gauge.fix(gauge="coulomb", max_iterations=2)
        assert_transformed(*caught.exception.x)

    def test_momenta_move_the_links_and_projection_restores_them(self):
        momenta = algebra(*SITES, 4, seed=2)
        self.gauge.update(0.1, momenta)
        assert_near(self.gauge.links(), exp(0.1 * momenta) @ LINKS)
        self.gauge.set_links(1.01 * LINKS)
        assert_near(self.gauge.reunitarise(), 0.01 * abs(LINKS).max())
        assert_near(self.gauge.links(), LINKS)


class Operators(OnWilson):
    def test_the_operator_is_wilsons_for_one_field_and_for_several(self):
        assert_near(self.op @ PSI, wilson(PSI, MASS))
        several = noise(3, *SITES, 4, 3)
        assert_near(self.op @ several, [wilson(psi, MASS) for psi in several])
        assert_near(self.op.H @ PSI, PRODUCTS[15] @ wilson(PRODUCTS[15] @ PSI, MASS))

    def test_a_part_acts_on_its_own_sites(self):
        hop = self.op.part("hop-eo")
        assert_near(hop @ half(PSI, True), half(formulas.hop(PSI), False))
        even, odd = half(PSI, False), half(PSI, True)
        assert_near(numpy.vdot(hop.H @ even, odd), numpy.vdot(even, hop @ odd))

    def test_every_part_of_the_header_has_a_name(self):
        enum = HEADER[HEADER.index("QL_M =") : HEADER.index("QL_PAULI_VILLARS =")]
        names = {name.lower().replace("_", "-") for name in re.findall(r"QL_(\w+) = ", enum)} - {"dagger"}
        with self.assertRaises(ValueError) as caught:
            self.op.part("dagger")
        assert set(str(caught.exception).partition("choices are ")[2].split(", ")) == names

    def test_the_parts_of_a_domain_wall_change_the_shape(self):
        op = ql.Operator(self.gauge, action="mobius", ls=5, m5=1.4, b=1.5, c=0.5, mass=0.3)
        source = op.part("wall-source") @ PSI
        assert source.shape == (*SITES, 5, 4, 3)
        quarks = op.part("wall-quarks") @ ql.Solver(op).solve(source)
        assert_near(ql.Solver(op, system="physical").solve(PSI), quarks, 1e-8)
        assert_near((op.part("wall-source") @ ql.Field(op, PSI, physical=True)).array(), source)
        heavy = op.part("m", pauli_villars=True) @ source
        op.set(mass=1)
        assert_near(heavy, op @ source)

    def test_numbers_can_be_changed(self):
        self.op.set(kappa=0.1)
        assert_near(self.op @ PSI, 0.2 * wilson(PSI, 1))
        self.op.set(boundary=(1, 1, 1, 1), twist_t=1, mass=MASS)
        assert_near(self.op @ PSI, wilson(PSI, MASS))

    def test_the_clover_term_can_have_links_of_its_own(self):
        op = ql.Operator(self.gauge, action="clover", mass=MASS, csw=1)
        assert abs(op @ PSI - wilson(PSI, MASS)).max() > 0.1
        op.set_links("clover", ql.Gauge(self.lattice, numpy.broadcast_to(numpy.eye(3) + 0j, LINKS.shape)))
        assert_near(op @ PSI, wilson(PSI, MASS))

    def test_the_check_explains_another_convention(self):
        assert self.op.check(wilson(PSI, MASS), PSI) < 1e-14
        with self.assertRaisesRegex(ql.MismatchError, "mass"):
            self.op.check(wilson(PSI, 0.5), PSI)


class Solvers(OnWilson):
    def test_each_source_is_solved_and_reported(self):
        sources = noise(3, *SITES, 4, 3)
        solver = ql.Solver(self.op, tolerance=1e-3)
        solver.set(tolerance=1e-11)
        for x, b in zip(solver.solve(sources), sources, strict=True):
            assert_near(wilson(x, MASS), b, 1e-11)
        report = solver.report()
        assert report.iterations == sum(solver.report_at("iterations", i) for i in range(3))
        assert report.residual == max(solver.report_at("residual", i) for i in range(3))
        assert report.applications > report.iterations

    def test_a_guess_is_taken_from_the_output(self):
        solver = ql.Solver(self.op)
        x = solver.solve(PSI)
        solver.configure(guess="given")
        assert solver.solve(PSI, out=x) is x
        assert solver.report().iterations == 0

    def test_a_missed_tolerance_gives_the_best_solution(self):
        solver = ql.Solver(self.op, max_iterations=4)
        for b, array in ((PSI, numpy.asarray), (ql.Field(self.op, PSI), ql.Field.array)):
            with self.assertRaises(ql.NotConvergedError) as caught:
                solver.solve(b)
            residual = numpy.linalg.norm(wilson(array(caught.exception.x), MASS) - PSI) / numpy.linalg.norm(PSI)
            assert 1e-10 < residual < 0.5
            assert_near(solver.report().residual, residual, 1e-8)

    def test_each_shift_meets_its_tolerance(self):
        shifts, tolerances = (0.5, 0.01, 2), (1e-6, 1e-11, 1e-9)
        solutions = ql.Solver(self.op).solve_shifts(PSI, shifts, tolerances)
        for x, shift, tolerance in zip(solutions, shifts, tolerances, strict=True):
            assert_near(self.op.part("normal") @ x + shift * x, PSI, tolerance)

    def test_low_modes_are_eigenvectors_and_shorten_a_solve(self):
        solver = ql.Solver(self.op, system="schur-normal", tolerance=1e-9)
        values, vectors = solver.eigensolve(12)
        assert_near(self.op.part("schur-normal") @ vectors, (values * vectors.T).T, 1e-6)
        assert_near(solver.eigenvalues(2), values[:2], 1e-8)
        counts = []
        for modes in (vectors, None):
            solver.deflate(modes)
            solver.solve(half(PSI, True))
            counts.append(solver.report().iterations)
        assert counts[0] < counts[1]

    def test_a_multigrid_setup_is_kept_in_a_file(self):
        options = {"method": "multigrid", "mg_block": (2, 2, 2, 2), "mg_vectors": 4}
        first = ql.Solver(self.op, **options)
        first.setup()
        assert first.report().setup_seconds > 0
        first.write_setup(self.folder / "setup")
        second = ql.Solver(self.op, **options)
        second.read_setup(self.folder / "setup")
        assert_near(wilson(second.solve(PSI), MASS), PSI, 1e-10)
        self.gauge.heatbath(beta=6, updates=1)
        with self.assertRaises(ql.MismatchError):
            second.read_setup(self.folder / "setup")


class Forces(OnWilson):
    def assert_is_force(self, force, function):
        direction, step = algebra(*SITES, 4, seed=3), 1e-5
        values = []
        for time in (step, -step, 0):
            self.gauge.set_links(exp(time * direction) @ LINKS)
            values.append(function())
        slope = -2 * numpy.einsum("...ij,...ji", direction, force).sum().real
        assert_near(slope, (values[0] - values[1]) / (2 * step), 1e-6)

    def test_gauge_actions_and_loops(self):
        volume = numpy.prod(DIMS)
        assert_near(self.gauge.action(beta=6), 6 * 6 * volume * (1 - self.gauge.plaquette()))
        options = {"beta": 2, "gauge_action": "iwasaki"}
        self.assert_is_force(self.gauge.force(**options), lambda: self.gauge.action(**options))
        weights = {"xyXY": 2, "ztZT": 3}
        expected = 5 - 2 * formulas.plaquette(LINKS, 0, 1) - 3 * formulas.plaquette(LINKS, 2, 3)
        assert_near(self.gauge.loops(weights), volume * expected)
        self.assert_is_force(self.gauge.loops_force(weights), lambda: self.gauge.loops(weights))

    def test_the_clover_leaves(self):
        tensor = numpy.zeros((*SITES, 6, 3, 3), complex)
        tensor[..., 1, :, :] = algebra(*SITES)

        def leaves():
            total = 0
            for start in range(4):
                loop = numpy.broadcast_to(numpy.eye(3), (*SITES, 3, 3))
                for mu, step in numpy.roll([(0, 1), (2, 1), (0, -1), (2, -1)], start, axis=0)[::-1]:
                    loop = formulas.shifted(loop, mu, step, self.gauge.links())
                total += numpy.einsum("...ij,...ij", tensor[..., 1, :, :], loop).sum().real
            return total

        self.assert_is_force(self.gauge.clover_force(tensor), leaves)

    def test_quark_terms_alone_and_summed(self):
        op = ql.Operator(self.gauge, action="clover", mass=MASS, csw=1.2)
        (y, x), weights = noise(2, 2, *SITES, 4, 3), (0.5, -2)
        pairs = op.force(weights, y, x)
        self.assert_is_force(pairs, lambda: sum(weights[i] * numpy.vdot(y[i], op @ x[i]).real for i in range(2)))
        diagonal = op.part("site-ee")
        determinant = diagonal.log_det_force()
        self.assert_is_force(determinant, diagonal.log_det)

        op.set_links("clover", ql.Gauge(self.lattice, LINKS))
        op.add_force(weights, y, x)
        diagonal.add_log_det_force(3)
        on_clover = numpy.zeros_like(LINKS)
        assert_near(op.finish_force(clover_out=on_clover) + on_clover, pairs + 3 * determinant)


class Fields(OnWilson):
    def test_a_field_is_applied_to_and_solved_for(self):
        for data in (PSI, PSI[None], noise(2, *SITES, 4, 3)):
            field = ql.Field(self.op, data)
            assert_near((self.op @ field).array(), self.op @ data)
            assert_near(self.op @ ql.Solver(self.op).solve(field).array(), data, 1e-10)

    def test_a_copy_changes_the_precision_and_the_sites(self):
        odd = ql.Field(self.op, sites="odd", precision=32)
        odd.copy_from(ql.Field(self.op, PSI))
        even = self.op.part("hop-eo") @ odd
        assert (even.sites, even.precision, even.count) == ("even", 32, 1)
        assert_near(even.array(), half(formulas.hop(PSI), False), 1e-6)

    def test_linear_algebra(self):
        a, b = noise(2, 2, *SITES, 4, 3)
        x, y = ql.Field(self.op, a), ql.Field(self.op, b)
        assert_near(x.dot(y), [numpy.vdot(a[0], b[0]), numpy.vdot(a[1], b[1])])
        x.axpby((1j, 2), x, -3, y)
        assert_near(x.array(), [1j * a[0] - 3 * b[0], 2 * a[1] - 3 * b[1]])

    def test_numpy_reads_a_written_field(self):
        ql.Field(self.op, PSI).write(self.folder / "psi.npy")
        assert (numpy.load(self.folder / "psi.npy") == PSI).all()

    def test_a_propagator_is_read_with_its_sources(self):
        x, b = noise(2, 12, *SITES, 4, 3)
        path = self.folder / "propagator"
        ql.Field(self.op, x).write(path, sources=ql.Field(self.op, b))
        assert ql.field_file(path) == (DIMS, 12)
        assert (ql.Field.read(self.op, path).array() == x).all()
        solution, source = ql.Field(self.op), ql.Field(self.op)
        solution.load(path, sources=source, first=5)
        assert (solution.array() == x[5]).all()
        assert (source.array() == b[5]).all()


class Measurements(OnWilson):
    MOMENTA = [(0, 0, 0), (1, 0, -2)]
    WAVES = numpy.exp(
        -2j * numpy.pi * numpy.tensordot(numpy.divide(MOMENTA, DIMS[:3]), numpy.indices(SITES[1:])[::-1], 1)
    )

    def both(self, *arrays):
        """The arrays, and then resident fields of them."""
        return arrays, [ql.Field(self.op, array) for array in arrays]

    def test_the_gamma_matrices(self):
        assert (ql.GAMMA == PRODUCTS).all()

    def test_shifts_and_smearing(self):
        smeared = PSI
        for _ in range(3):
            smeared = smeared + formulas.laplacian(smeared) / 12
        for x, array in ((PSI, numpy.asarray), (ql.Field(self.op, PSI), ql.Field.array)):
            assert_near(array(ql.shift(self.op, x, "t")), formulas.shifted(PSI, 3, 1))
            assert_near(array(ql.shift(self.op, x, 2, backward=True)), formulas.shifted(PSI, 2, -1))
            assert_near(array(ql.smear(self.op, x, width=1, steps=3)), smeared)

    def test_diluted_sources_add_up_to_the_noise(self):
        (whole,) = ql.noise(self.op, seed=5)
        assert_near(abs(whole), numpy.ones(PSI.shape))
        options = {"seed": 5, "dilution": ("spin", "time")}
        assert ql.noise_count(self.op, **options) == 4 * DIMS[3]
        sources = ql.noise(self.op, **options)
        assert (sources.sum(axis=0) == whole).all()
        assert (ql.noise(self.op, 30, **options) == sources[30:]).all()
        field = ql.Field(self.op, count=2)
        field.set_noise(first=3, **options)
        assert (field.array() == sources[3:5]).all()

    def test_the_laplacian_has_modes_on_each_slice(self):
        solver = ql.Solver(ql.Operator(self.gauge, action="laplacian"))
        values, vectors = solver.eigensolve(3)
        assert values.shape == (3, DIMS[3])
        assert_near(solver.eigenvalues(3), values, 1e-8)
        for value, vector in zip(values, vectors[..., None, :], strict=True):
            assert_near(-formulas.laplacian(vector), (value * vector.T).T, 1e-7)

    def test_bilinears(self):
        x, y = noise(2, 3, *SITES, 4, 3)
        expected = numpy.einsum("itzyxac,nab,itzyxbc,pzyx->ipnt", x.conj(), PRODUCTS, y, self.WAVES, optimize=True)
        for pair in self.both(x, y):
            assert_near(ql.contract(self.op, *pair, self.MOMENTA), expected)
        for pair in self.both(x[1], y[1]):
            assert_near(ql.contract(self.op, *pair), expected[1, 0])
        staggered = ql.Operator(self.gauge, action="staggered", mass=1)
        quark = PSI[..., 0, :]
        assert_near(ql.contract(staggered, quark, quark), [(abs(quark) ** 2).sum(axis=(1, 2, 3, 4))])

    def test_mesons(self):
        a, b = noise(2, 4, 3, *SITES, 4, 3)
        spins = numpy.einsum("djtzyxai,cjtzyxbi,pzyx->ptabcd", a.conj(), b, self.WAVES, optimize=True)
        expected = numpy.einsum("ptabcd,mab,ncd->pmnt", spins, PRODUCTS[15] @ PRODUCTS, PRODUCTS @ PRODUCTS[15])
        for pair in self.both(a.reshape(12, *PSI.shape), b.reshape(12, *PSI.shape)):
            assert_near(ql.mesons(self.lattice, *pair, self.MOMENTA), expected)

    def test_baryons_have_their_numbers_of_quarks(self):
        up, down = noise(2, 12, *SITES, 4, 3)
        proton, delta = ql.baryons(self.lattice, up, down)
        assert proton.shape == delta.shape == (16, DIMS[3])
        for pair in self.both(2 * up, 3 * down):
            moving = ql.baryons(self.lattice, *pair, self.MOMENTA)
            assert_near(moving.proton[0], 2 * 2 * 3 * proton)
            assert_near(moving.delta[0], 2 * 2 * 2 * delta)


class Coverage(unittest.TestCase):
    def test_the_tests_above_call_every_function_of_the_header(self):
        declared = set(re.findall(r"QL_API [^(;#]*?(ql_\w+)\(", HEADER))
        calls = collections.Counter()

        def counted(name, function):
            def call(*arguments):
                calls[name] += 1
                return function(*arguments)

            return call

        spies = {name: counted(name, getattr(core, name)) for name in declared if hasattr(core, name)}
        with mock.patch.multiple(core, **spies):
            for case in OnWilson.__subclasses__():
                unittest.defaultTestLoader.loadTestsFromTestCase(case).run(unittest.TestResult())
        # These three give the messages of exceptions, __version__, and the lattices of test_ranks.py.
        assert declared - set(calls) == {"ql_last_error", "ql_version", "ql_lattice_create_mpi_f"}

    def test_every_status_of_the_header_has_an_exception(self):
        enum = HEADER[HEADER.index("QL_INVALID_ARGUMENT =") :].partition("};")[0]
        statuses = {int(number) for number in re.findall(r"QL_\w+ = (\d+)", enum)}
        assert {kind.status for kind in ql.Error.__subclasses__() if kind.__name__ in ql.__all__} == statuses


if __name__ == "__main__":
    unittest.main()
