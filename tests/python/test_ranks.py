"""The package on two ranks, with a communicator of mpi4py."""

import os
import signal
import threading
import unittest

import numpy
from formulas import DIMS, LINKS, SITES, assert_near, noise, wilson
from mpi4py import MPI

import quarkline as ql

WORLD = MPI.COMM_WORLD
PSI = noise(*SITES, 4, 3)


class Ranks(unittest.TestCase):
    def setUp(self):
        self.lattice = ql.Lattice(DIMS, WORLD, ranks=(1, 1, 1, 2), coords=(0, 0, 0, 1 - WORLD.rank))
        self.block = self.lattice.block
        self.op = ql.Operator(ql.Gauge(self.lattice, LINKS[self.block]), action="wilson", mass=0.2)
        self.solver = ql.Solver(self.op, method="cg", batch=1)

    def assert_usable(self):
        assert_near(self.solver.solve(wilson(PSI, 0.2)[self.block]), PSI[self.block], 1e-8)

    def test_each_rank_has_its_block_and_all_the_sums(self):
        assert (self.lattice.local_dims, self.lattice.origin) == ((4, 2, 6, 4), (0, 0, 0, 4 - 4 * WORLD.rank))
        assert_near(self.op @ PSI[self.block], wilson(PSI, 0.2)[self.block])
        norms = (abs(PSI) ** 2).sum(axis=(1, 2, 3, 4, 5))
        assert_near(ql.contract(self.op, PSI[self.block], PSI[self.block])[0], norms)
        self.assert_usable()

    def test_a_part_of_the_ranks_can_have_a_lattice(self):
        lattice = ql.Lattice(DIMS, WORLD.Split(WORLD.rank))
        op = ql.Operator(ql.Gauge(lattice, LINKS), action="wilson", mass=WORLD.rank)
        assert_near(op @ PSI, wilson(PSI, WORLD.rank))

    def test_a_block_with_odd_extents_has_flat_arrays_of_one_parity(self):
        lattice = ql.Lattice(DIMS, WORLD, ranks=(1, 1, 2, 1))
        op = ql.Operator(ql.Gauge(lattice, LINKS[lattice.block]), action="wilson", mass=0.2)
        assert op.part("schur").zeros(layout=ql.Layout(lattice, axis_order="t,x,y,z")).shape == (96, 4, 3)

    def test_an_argument_that_one_rank_gets_wrong_is_an_error_on_both(self):
        b = PSI[self.block]
        for good, bad, call, message in (
            (b, PSI, self.solver.solve, "b has the shape"),
            (b, b.real, self.op.part("normal").apply, "x holds float64"),
            (b, PSI, lambda data: ql.Field(self.op, data), "data has the shape"),
            (1e-8, 1j, lambda tolerance: ql.Solver(self.op, tolerance=tolerance), "tolerance is a complex"),
            (b, b * numpy.nan, self.solver.solve, "not finite"),
        ):
            with self.assertRaisesRegex((ValueError, TypeError), message):
                call(bad if WORLD.rank == 1 else good)
            self.assert_usable()

    def test_ctrl_c_on_one_rank_ends_the_solve_on_both(self):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.op.set(mass=-2)
        if WORLD.rank == 1:
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt if WORLD.rank == 1 else ql.CallInterruptedError):
            self.solver.solve(PSI[self.block][None].repeat(500, axis=0))
        self.op.set(mass=0.2)
        self.assert_usable()

    def test_scipy_is_refused_the_vectors_of_one_rank(self):
        with self.assertRaisesRegex(ql.UnsupportedError, "one rank"):
            self.op.linear_operator()

    def test_a_null_communicator_is_refused(self):
        with self.assertRaises(ql.InvalidArgumentError):
            ql.Lattice(DIMS, MPI.COMM_NULL)


if __name__ == "__main__":
    unittest.main(failfast=True)
