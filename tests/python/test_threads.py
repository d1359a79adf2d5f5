"""The interpreter's lock, threads that share a lattice, Ctrl-C, callbacks, and the life of handles."""

import concurrent.futures
import copy
import os
import signal
import subprocess
import sys
import threading
import unittest
import weakref
from unittest import mock

from formulas import DIMS, LINKS, SITES, assert_near, noise, wilson

import quarkline as ql
from quarkline._library import core

PSI = noise(*SITES, 4, 3)
# Far longer than any of these tests should take.
PATIENCE = 60


class OnWilson(unittest.TestCase):
    def setUp(self):
        self.lattice = ql.Lattice(DIMS)
        self.gauge = ql.Gauge(self.lattice, LINKS)
        self.op = ql.Operator(self.gauge, action="wilson", mass=0.2)
        self.solver = ql.Solver(self.op, method="cg", precision=64, batch=1)

    def solve_for_long(self):
        """One call that takes many seconds."""
        self.op.set(mass=-2)
        try:
            self.solver.solve(PSI[None].repeat(500, axis=0))
        finally:
            self.op.set(mass=0.2)

    def call_that_logs(self):
        self.gauge.fix(gauge="landau")

    def assert_usable(self):
        assert_near(wilson(self.solver.solve(PSI), 0.2), PSI, 1e-10)


class Interrupts(OnWilson):
    def test_ctrl_c_ends_a_solve_and_leaves_the_handles_usable(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        # The timer's thread can run only because the solve has released the interpreter's lock.
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt):
            self.solve_for_long()
        with self.assertRaisesRegex(ql.Error, "no finished solve"):
            self.solver.report()
        self.assert_usable()

    def test_a_function_can_end_the_solve_of_another_thread(self):
        is_solving, is_enough = threading.Event(), threading.Event()
        self.lattice.set_interrupt(lambda: is_solving.set() or is_enough.is_set())
        with concurrent.futures.ThreadPoolExecutor() as pool:
            solve = pool.submit(self.solve_for_long)
            assert is_solving.wait(PATIENCE)
            is_enough.set()
            assert isinstance(solve.exception(PATIENCE), ql.CallInterruptedError)
        self.lattice.set_interrupt(None)
        self.assert_usable()

    def test_a_callbacks_exception_comes_out_of_the_call(self):
        self.lattice.set_log(lambda level, message: 1 / 0)
        with self.assertRaises(ZeroDivisionError):
            self.call_that_logs()
        self.lattice.set_log(lambda level, message: self.gauge.plaquette())
        with self.assertRaisesRegex(RuntimeError, "in progress"):
            self.call_that_logs()
        self.lattice.set_log(None)
        self.assert_usable()


class Threads(OnWilson):
    def test_threads_on_one_lattice_get_the_bits_of_one_thread(self):
        sources = noise(24, *SITES, 4, 3)

        def work(b):
            return self.op @ ql.Solver(self.op).solve(ql.Field(self.op, b)).array() + self.solver.solve(b)

        expected = [work(b) for b in sources]
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            assert all((x == y).all() for x, y in zip(pool.map(work, sources), expected, strict=True))

    def test_another_lattice_is_free_meanwhile(self):
        other = ql.Gauge(ql.Lattice(DIMS), LINKS)
        seen = []
        with concurrent.futures.ThreadPoolExecutor() as pool:
            self.lattice.set_log(lambda *message: seen.append(pool.submit(other.plaquette).result(PATIENCE)))
            self.call_that_logs()
        assert seen[0] == other.plaquette()

    def test_a_handle_that_is_dropped_during_a_call_is_destroyed_after_it(self):
        events = []

        def destroy(handle, destroy=core.ql_field_destroy):
            events.append("destroyed")
            destroy(handle)

        with mock.patch.object(core, "ql_field_destroy", destroy):
            here, elsewhere = [ql.Field(self.op)], [ql.Field(self.op)]

        def drop(level, message):
            here.clear()
            thread = threading.Thread(target=elsewhere.clear)
            thread.start()
            thread.join()
            events.append("dropped")

        self.lattice.set_log(drop)
        self.call_that_logs()
        assert events[-3:] == ["dropped", "destroyed", "destroyed"]

    def test_the_interpreter_can_exit_during_a_solve(self):
        program = (
            "import threading, time, quarkline as ql\n"
            "gauge = ql.Gauge(ql.Lattice((4, 4, 4, 4)))\n"
            "gauge.heatbath(beta=6, updates=1)\n"
            "op = ql.Operator(gauge, action='wilson', mass=-2)\n"
            "solver = ql.Solver(op, method='cg', batch=1)\n"
            "threading.Thread(target=solver.solve, args=[op.zeros(2000) + 1], daemon=True).start()\n"
            "time.sleep(0.5)\n"
        )
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=PATIENCE)
        assert (done.returncode, done.stderr) == (0, b"")


class Handles(OnWilson):
    def test_a_solver_outlives_what_it_was_made_from(self):
        for handle in (self.lattice, self.gauge, self.op, self.op):
            handle.close()
        self.assert_usable()
        with self.assertRaisesRegex(ValueError, "the Gauge has been closed"):
            self.gauge.plaquette()

    def test_a_closed_layout_is_not_taken_for_the_plain_one(self):
        with ql.Layout(self.lattice, basis="ukqcd") as layout:
            self.op.apply(PSI, layout=layout)
        with self.assertRaisesRegex(ValueError, "the Layout has been closed"):
            self.op.apply(PSI, layout=layout)

    def test_handles_are_freed_without_the_garbage_collector(self):
        self.solver.solve(ql.Field(self.op, PSI))
        references = [weakref.ref(each) for each in (self.lattice, self.gauge, self.op, self.solver)]
        del self.lattice, self.gauge, self.op, self.solver
        assert [reference() for reference in references] == [None] * 4

    def test_a_handle_is_not_copied(self):
        with self.assertRaisesRegex(TypeError, "cannot be copied"):
            copy.copy(self.gauge)


if __name__ == "__main__":
    unittest.main()
