"""Which arrays are taken, copied or refused, in the plain layout and in others."""

import tracemalloc
import unittest

import numpy
from formulas import DIMS, IS_ODD, LINKS, SITES, assert_near, half, noise, wilson

import quarkline as ql

PSI = noise(*SITES, 4, 3)
VOLUME = IS_ODD.size
ACTIONS = [
    {"action": "wilson"},
    {"action": "staggered"},
    {"action": "doublet", "mu_bar": 0.1, "epsilon_bar": 0.1},
    {"action": "mobius", "ls": 5, "m5": 1.4, "b": 1.5, "c": 0.5},
]
LAYOUTS = [
    *({"preset": name} for name in ("plain", "milc", "chroma", "tmlqcd", "openqcd", "cps", "bqcd", "doi", "duerr")),
    {"precision": 32, "spinor_order": "colour,site,spin,field", "s_order": "outer"},
    {"separate": ("fields", "directions")},
    {"separate": ("parities", "s"), "site_order": "odd-first", "padding": 3},
    {"separate": ("parities", "fields", "s")},
    {"site_order": "table", "colour_stride": 24, "column_stride": 40},
    {"site_stride": 1000, "link_site_stride": 584, "padding": 7},
]


class Arrays(unittest.TestCase):
    def setUp(self):
        self.lattice = ql.Lattice(DIMS)
        self.gauge = ql.Gauge(self.lattice, LINKS)
        self.op = ql.Operator(self.gauge, action="wilson", mass=0.2)


class Plain(Arrays):
    def test_no_array_is_copied(self):
        sources, out = noise(2, 12, *SITES, 4, 3)
        sources.flags.writeable = False
        solver = ql.Solver(self.op)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.gauge.set_links(LINKS)
        assert self.op.apply(sources, out=out) is out
        assert solver.solve(sources[3:5], out=out[:2]).base is out.base
        assert tracemalloc.get_traced_memory()[1] < PSI.nbytes / 2

    def test_the_output_may_be_the_input_but_must_not_overlap_it(self):
        x = noise(3, *SITES, 4, 3)
        expected = self.op @ x
        assert_near(self.op.apply(x, out=x), expected)
        with self.assertRaisesRegex(ValueError, "overlaps"):
            self.op.apply(x[1:], out=x[:2])

    def test_an_input_with_other_strides_gives_the_same_result_and_an_output_is_refused(self):
        unaligned = numpy.zeros(PSI.nbytes + 1, numpy.uint8)[1:].view(complex).reshape(PSI.shape)
        unaligned[...] = PSI
        same_everywhere = numpy.lib.stride_tricks.as_strided(PSI.copy(), strides=(0, 0, 0, 0, 48, 16))
        for x in (PSI.copy("F"), PSI.copy()[::-1], noise(*SITES, 4, 6)[..., ::2], unaligned, same_everywhere):
            assert_near(self.op @ x, wilson(x, 0.2))
            with self.assertRaisesRegex(ValueError, "strides"):
                self.op.apply(PSI, out=x)

    def test_a_wrong_shape_is_refused_even_if_the_size_is_right(self):
        solver = ql.Solver(self.op)
        for shape in ((*DIMS, 4, 3), (*SITES, 3, 4), (VOLUME, 4, 3), (*SITES, 3), (2, 2, *PSI.shape), (), (0, 3)):
            for call in (self.op.apply, solver.solve, lambda out: solver.solve(PSI, out=out)):
                with self.assertRaisesRegex(ql.InvalidArgumentError, r"must have \(8, 6, 2, 4, 4, 3\)"):
                    call(numpy.zeros(shape, complex))
        for call in (
            lambda: self.op @ numpy.zeros((0, *PSI.shape), complex),
            lambda: self.op @ numpy.broadcast_to(PSI, (4097, *PSI.shape)),
            lambda: self.op.part("schur") @ PSI,
            lambda: self.op @ half(PSI, True),
            lambda: self.op.apply(PSI[None], out=PSI.copy()),
            lambda: self.gauge.set_links(LINKS[1:]),
            lambda: self.gauge.links(out=PSI.copy()),
            lambda: self.gauge.clover_force(LINKS),
            lambda: self.op.force((1, 2), PSI, PSI),
            lambda: self.op.check(PSI[:4], PSI),
            lambda: solver.solve_shifts(PSI, (1, 2), (1e-8,)),
            lambda: solver.eigensolve(2, out=PSI[None].copy()),
            lambda: solver.eigenvalues(2**32 + 1),
            lambda: solver.deflate(PSI),
            lambda: ql.Field(self.op, PSI, count=2),
            lambda: (field := ql.Field(self.op, count=3)).axpby((1, 2), field, 0, field),
            lambda: ql.contract(self.op, numpy.stack([PSI, PSI]), PSI),
            lambda: ql.contract(self.op, PSI, PSI, [(1, 0)]),
            lambda: ql.mesons(self.lattice, PSI, PSI),
            lambda: ql.mesons(ql.Lattice((2, 2, 2, 2)), *[ql.Field(self.op, count=12)] * 2),
            lambda: self.gauge.fix(gauge="landau", out=ql.Gauge(ql.Lattice((8, 8, 8, 8)))),
            lambda: ql.Layout(self.lattice).set_sites(range(VOLUME - 1)),
            lambda: ql.Layout(self.lattice).set_sites(numpy.arange(VOLUME) + 2**32),
            lambda: ql.Layout(self.lattice).set_gammas(numpy.eye(4)),
            lambda: ql.Lattice((4, 4, 4)),
        ):
            with self.subTest(line=call.__code__.co_firstlineno), self.assertRaises(ql.InvalidArgumentError):
                call()

    def test_a_wrong_type_is_refused(self):
        for call in (
            lambda: self.op @ PSI.real,
            lambda: self.op @ PSI.astype(numpy.complex64),
            lambda: self.op @ PSI.astype(PSI.dtype.newbyteorder()),
            lambda: self.op.apply(PSI, layout=ql.Layout(self.lattice, precision=32)),
            lambda: self.op.apply(PSI, out=PSI.tolist()),
            lambda: self.op.apply(PSI, out=ql.Field(self.op)),
            lambda: self.op.apply(ql.Field(self.op), out=PSI.copy()),
            lambda: self.op.apply(PSI, layout=self.gauge),
            lambda: self.op.force(1j, PSI, PSI),
            lambda: PSI @ self.op,
            lambda: ql.contract(self.op, PSI, PSI, [(0.5, 0, 0)]),
            lambda: ql.Solver(self.gauge),
            lambda: ql.Operator(LINKS, action="wilson"),
            lambda: ql.Lattice((4, 4, 4, 4.5)),
        ):
            with self.subTest(line=call.__code__.co_firstlineno), self.assertRaises(TypeError):
                call()

    def test_a_read_only_output_is_refused(self):
        with self.assertRaisesRegex(ValueError, "read-only"):
            self.op.apply(PSI, out=numpy.frombuffer(PSI.tobytes(), complex).reshape(PSI.shape))

    def test_the_shape_follows_a_change_of_the_operator_or_the_solver(self):
        op = ql.Operator(self.gauge, mass=0.1, **ACTIONS[-1])
        solver = ql.Solver(op)
        b = solver.zeros()
        op.set(ls=6)
        with self.assertRaisesRegex(ValueError, r"must have \(8, 6, 2, 4, 6, 4, 3\)"):
            solver.solve(b)
        solver.configure(system="schur")
        assert solver.zeros(2).shape == (2, 8, 6, 2, 2, 6, 4, 3)


class Layouts(Arrays):
    def test_the_axes_are_those_that_the_options_name(self):
        def even_first(psi):
            return numpy.concatenate([psi[~IS_ODD], psi[IS_ODD]])

        sources = noise(2, *SITES, 4, 3)
        results = numpy.array([wilson(psi, 0.2) for psi in sources])
        for options, arranged in (
            ({"axis_order": "x,t,z,y"}, lambda x: x.transpose(0, 4, 1, 2, 3, 5, 6)),
            ({"spinor_order": "colour,site,field,spin"}, lambda x: x.transpose(6, 1, 2, 3, 4, 0, 5)),
            ({"site_order": "even-first"}, lambda x: numpy.array([even_first(psi) for psi in x])),
            ({"separate": "fields"}, lambda x: [psi.copy() for psi in x]),
            ({"separate": "parities"}, lambda x: [numpy.array([half(psi, odd) for psi in x]) for odd in (0, 1)]),
        ):
            with self.subTest(options):
                found = self.op.apply(arranged(sources), layout=ql.Layout(self.lattice, **options))
                assert_near(found, arranged(results))

    def test_a_member_of_an_array_of_structs_is_used_in_place(self):
        sites = numpy.zeros(SITES, [("index", "i8"), ("links", "c16", (4, 3, 3))])
        layout = ql.Layout(self.lattice, link_site_stride=sites.itemsize)
        self.gauge.links(out=sites["links"], layout=layout)
        assert (sites["links"] == LINKS).all()
        assert not sites["index"].any()

    def test_a_list_of_another_length_is_refused(self):
        layout = ql.Layout(self.lattice, separate="directions")
        with self.assertRaisesRegex(ValueError, "a list of 4 arrays, but it has 3"):
            self.gauge.set_links([LINKS[..., mu, :, :] for mu in range(3)], layout=layout)

    def assert_stays_inside(self, export, size):
        """`export` must write `size` numbers, all of them elements of its array, and no byte around them."""
        model = export(None)
        margin = model.base.size
        memory = numpy.full(3 * margin, 0xFF, numpy.uint8)
        array = numpy.ndarray(model.shape, model.dtype, memory, margin, model.strides)
        export(array)
        assert numpy.isfinite(array).sum() == size
        array[...] = numpy.full(array.itemsize, 0xFF, numpy.uint8).view(array.dtype)
        assert (memory == 0xFF).all()

    def test_the_library_writes_exactly_where_the_array_lies_in_every_layout(self):
        for options in LAYOUTS:
            layout = ql.Layout(self.lattice, link_boundary=(1, 1, 1, 1), **options)
            if options.get("site_order") == "table" or options.get("preset") == "openqcd":
                layout.set_sites(3 * numpy.random.default_rng(1).permutation(VOLUME))
            with self.subTest(options):
                self.assert_stays_inside(
                    lambda out, layout=layout: self.gauge.links(out=out, layout=layout), LINKS.size
                )
            for action in ACTIONS:
                op = ql.Operator(self.gauge, mass=0.1, **action)
                for sites, count in (("all", None), ("all", 3), ("even", 2), ("odd", None)):
                    field = ql.Field(op, sites=sites, count=count)
                    field.set_array(noise(*field.array().shape))
                    with self.subTest(options, action=action, sites=sites, count=count):
                        self.assert_round_trip(op, field, layout)

    def assert_round_trip(self, op, field, layout):
        self.assert_stays_inside(lambda out: field.array(out=out, layout=layout), field.array().size)
        again = ql.Field(op, field.array(layout=layout).copy("F"), layout=layout, sites=field.sites)
        assert_near(again.array().ravel(), field.array().ravel(), 1e-6)


if __name__ == "__main__":
    unittest.main()
