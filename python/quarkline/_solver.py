"""Linear solvers, eigensolvers and their reports."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy
from numpy.typing import ArrayLike

from ._arrays import Array, Arrays, Spinors
from ._field import Keeping, Quarks, map_quarks
from ._handle import OnLattice, collective, exclusive, layout_handle
from ._library import core
from ._numbers import Reals, c_int, c_numbers
from ._options import Path, c_text, words

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import SolverOptions
    from ._lattice import Layout
    from ._operator import Operator


class Report(NamedTuple):
    """Of a solve, set-up or eigensolve. Iterations are summed over the sources, and the residual is the largest."""

    iterations: int
    residual: float
    applications: int
    seconds: float
    gflops: float
    setup_seconds: float


class Modes(NamedTuple):
    """Rising eigenvalues, and their eigenvectors."""

    values: Reals
    vectors: Array


class Solver(OnLattice[core.Solver]):
    """Solves a system of an operator, by default M x = b. It keeps its set-up and its low modes between solves."""

    def __init__(self, op: Operator, **options: Unpack[SolverOptions]) -> None:
        super().__init__(op, core.Solver(), core.ql_solver_destroy)
        self._create(core.ql_solver_create, op, core.Operator, options)
        self._op = op

    @collective
    def set(self, **numbers: float | Sequence[float]) -> None:
        """Changes numerical options, one after another."""
        self._set_numbers(core.ql_solver_set, numbers)

    @collective
    def configure(self, **options: Unpack[SolverOptions]) -> None:
        """Replaces all the options, and keeps the multigrid set-up."""
        self._turns.call(core.ql_solver_configure, self._open, words(options))

    @collective
    def zeros(self, count: int | None = None, *, layout: Layout | None = None) -> Array:
        """An array of zeros that can be a source."""
        return self._spinors(layout).form(count).zeros()

    @collective
    def solve(self, b: Quarks, *, out: Quarks | None = None, layout: Layout | None = None) -> Quarks:
        """The solution for b, which may hold several sources. With `guess="given"`, `out` holds the guess.

        If the tolerance is missed, the attribute `x` of the NotConvergedError is the best solution found.
        """
        shape = self._turns.ask(core.solution_shape, self._open)
        on_arrays = functools.partial(core.ql_solve, self._open)
        on_fields = functools.partial(core.ql_field_solve, self._open)
        return map_quarks(self, self._op, b, "b", out, layout, (shape, shape), on_arrays, on_fields)

    @collective
    def solve_shifts(
        self,
        b: Arrays,
        shifts: ArrayLike,
        tolerances: ArrayLike | None = None,
        *,
        out: Arrays | None = None,
        layout: Layout | None = None,
    ) -> Array:
        """Solves (A^dagger A + shift) x = b for one source and each shift, where A is M or the Schur operator."""
        sigmas = c_numbers(shifts, numpy.float64, (None,), "shifts")
        goals = None if tolerances is None else c_numbers(tolerances, numpy.float64, sigmas.shape, "tolerances")
        spinors = self._spinors(layout)
        source = spinors.exactly(1, b, "b")
        x, target = spinors.form(len(sigmas)).output(out)
        with Keeping(x):
            self._turns.call(
                core.ql_solve_shifts, self._open, layout_handle(layout), len(sigmas), sigmas, goals, target, source
            )
        return x

    @collective
    def eigensolve(self, count: int, *, out: Arrays | None = None, layout: Layout | None = None) -> Modes:
        """The lowest modes of A^dagger A, where A is as in `solve_shifts`.

        For the Laplacian they are those of M itself on each time slice. The values are then [mode][t], and each
        vector holds one mode of every slice.
        """
        vectors, address = self._spinors(layout).form(count).output(out)
        modes = Modes(self._room_for_values(count), vectors)
        with Keeping(modes):
            self._turns.call(core.ql_eigensolve, self._open, layout_handle(layout), count, modes.values, address)
        return modes

    @collective
    def eigenvalues(self, count: int) -> Reals:
        """The values of `eigensolve` alone."""
        values = self._room_for_values(count)
        with Keeping(values):
            self._turns.call(core.ql_eigensolve, self._open, None, count, values, None)
        return values

    @collective
    def deflate(self, vectors: Arrays | None, *, layout: Layout | None = None) -> None:
        """Gives the low modes that later solves deflate. None drops them."""
        count, address = 0, None
        if vectors is not None:
            given, address = Spinors(self, layout, self._turns.ask(core.mode_shape, self._open)).input(
                vectors, "vectors"
            )
            count = given or 1
        self._turns.call(core.ql_solver_deflate, self._open, layout_handle(layout), count, address)

    @collective
    def setup(self) -> None:
        """Makes now what the next solve would make first: the multigrid set-up, or the modes of `deflate`."""
        self._turns.call(core.ql_solver_setup, self._open)

    @collective
    def write_setup(self, path: Path) -> None:
        """Writes the multigrid set-up, after making it if need be."""
        self._turns.call(core.ql_solver_write_setup, self._open, c_text(path, "path"))

    @collective
    def read_setup(self, path: Path) -> None:
        """Reads a multigrid set-up, which any ranks, back end and mass may have written."""
        self._turns.call(core.ql_solver_read_setup, self._open, c_text(path, "path"))

    @exclusive
    def report(self) -> Report:
        """The report of the latest solve, set-up or eigensolve."""
        numbers = numpy.zeros((len(Report._fields), 1))
        for key, number in zip(Report._fields, numbers, strict=True):
            self._turns.ask(core.ql_solver_get, self._open, key.encode(), number)
        iterations, residual, applications, *times = numbers.ravel().tolist()
        return Report(int(iterations), residual, int(applications), *times)

    @exclusive
    def report_at(self, key: Literal["iterations", "residual", "site_residual"], index: int) -> float:
        """One number of that report for one source, shift or eigenvector."""
        number = numpy.zeros(())
        self._turns.ask(core.ql_solver_get_at, self._open, c_text(key, "key"), c_int(index, "index"), number)
        return float(number)

    def _spinors(self, layout: Layout | None) -> Spinors:
        return Spinors(self, layout, self._turns.ask(core.solution_shape, self._open))

    def _room_for_values(self, count: int) -> Reals:
        return numpy.zeros(self._turns.ask(core.eigenvalue_shape, self._open, c_int(count, "count")))
