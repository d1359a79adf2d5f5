"""Dirac operators and their parts, as matrices."""

from __future__ import annotations

import abc
import functools
import importlib
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy
from numpy.typing import ArrayLike

from ._arrays import Address, Array, Arrays, Spinors, links_form
from ._errors import InvalidArgumentError, UnsupportedError
from ._field import Quarks, map_quarks
from ._handle import OnLattice, collective, handle_of, layout_handle
from ._library import core
from ._numbers import Reals, c_double, c_numbers
from ._options import c_text

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._gauge import Gauge
    from ._keywords import OperatorOptions
    from ._lattice import Layout

# The parts of the C API, in which "hop-eo" is QL_HOP_EO.
PartName = Literal[
    "m",
    "hop-eo",
    "hop-oe",
    "site-ee",
    "site-oo",
    "site-inverse-ee",
    "site-inverse-oo",
    "schur",
    "normal",
    "schur-normal",
    "parity-normal",
    "wall-source",
    "wall-quarks",
    "midpoint-quarks",
]


class Matrix(abc.ABC):
    """An operator, or one of its parts. `matrix @ x` applies it.

    On one rank, SciPy's solvers take it as it is. They see flat vectors of the plain layout.
    """

    # NumPy would otherwise take the matrix in `array @ matrix` for a scalar.
    __array_ufunc__ = None
    dtype = numpy.dtype(numpy.complex128)
    _code: int

    @property
    @abc.abstractmethod
    def operator(self) -> Operator:
        """The operator of which this is a part, or the whole."""

    @property
    def H(self) -> Matrix:
        """The adjoint. That of a hopping term exchanges the parities of input and output."""
        return Part(self.operator, self._code ^ core.QL_DAGGER)

    def __matmul__(self, x: Quarks) -> Quarks:
        if isinstance(x, numpy.ndarray) and x.ndim == 1:
            return self.matvec(x)
        return self.apply(x)

    @collective
    def apply(self, x: Quarks, *, out: Quarks | None = None, layout: Layout | None = None) -> Quarks:
        """The matrix times x, which may hold several spinor fields. An array `out` may be x."""
        op = self.operator
        on_arrays = functools.partial(core.ql_apply, op._open, self._code)
        on_fields = functools.partial(core.ql_field_apply, op._open, self._code)
        return map_quarks(op, op, x, "x", out, layout, self._shapes(), on_arrays, on_fields)

    @collective
    def zeros(self, count: int | None = None, *, layout: Layout | None = None) -> Array:
        """An array of zeros that the matrix can be applied to."""
        return Spinors(self.operator, layout, self._shapes()[1]).form(count).zeros()

    @collective
    def check(self, result: Arrays, x: Arrays, *, layout: Layout | None = None) -> float:
        """Holds an application's own product of the matrix and x against ours, and returns their relative difference.

        If they differ by more than rounding, a MismatchError says which conventions would explain it.
        """
        op, difference = self.operator, numpy.zeros(())
        outputs, inputs = self._spinors(layout)
        arrays = outputs.exactly(1, result, "result"), inputs.exactly(1, x, "x")
        op._turns.call(core.ql_operator_check, op._open, self._code, layout_handle(layout), *arrays, difference)
        return float(difference)

    @collective
    def force(
        self, weights: ArrayLike, y: Arrays, x: Arrays, *, out: Arrays | None = None, layout: Layout | None = None
    ) -> Array:
        """The force of the sum of weights[i] Re y_i^dagger A x_i at fixed y and x, where A is this matrix."""
        op = self.operator
        factors, left, right = self._terms(weights, y, x, layout)
        force, address = links_form(op, layout).output(out)
        op._turns.call(
            core.ql_force, op._open, self._code, layout_handle(layout), len(factors), factors, address, left, right
        )
        return force

    @collective
    def add_force(self, weights: ArrayLike, y: Arrays, x: Arrays, *, layout: Layout | None = None) -> None:
        """Adds the terms of `force` to the sum that `Operator.finish_force` gives."""
        op = self.operator
        factors, left, right = self._terms(weights, y, x, layout)
        op._turns.call(
            core.ql_force_add, op._open, self._code, layout_handle(layout), len(factors), factors, left, right
        )

    @collective
    def log_det(self) -> float:
        """ln |det| of the part "site-ee" or "site-oo"."""
        op, value = self.operator, numpy.zeros(())
        op._turns.call(core.ql_site_log_det, op._open, self._code, None, value, None)
        return float(value)

    @collective
    def log_det_force(self, *, out: Arrays | None = None, layout: Layout | None = None) -> Array:
        """The force of `log_det`."""
        op = self.operator
        force, address = links_form(op, layout).output(out)
        op._turns.call(core.ql_site_log_det, op._open, self._code, layout_handle(layout), numpy.zeros(()), address)
        return force

    @collective
    def add_log_det_force(self, weight: float) -> None:
        """Adds the force of weight times `log_det` to the sum that `Operator.finish_force` gives."""
        op = self.operator
        op._turns.call(core.ql_force_add_log_det, op._open, self._code, c_double(weight, "weight"))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        rows, columns = self._plain_shapes()
        return math.prod(rows), math.prod(columns)

    def matvec(self, x: ArrayLike) -> Array:
        """The matrix times a flat vector, or times each column of a matrix."""
        vectors = numpy.asarray(x)
        spinor = self._plain_shapes()[1]
        if vectors.ndim not in (1, 2) or len(vectors) != math.prod(spinor):
            raise InvalidArgumentError(f"x has the shape {vectors.shape}, but must have {math.prod(spinor)} rows")
        columns = vectors.shape[1:]
        products = self.apply(numpy.ascontiguousarray(vectors.T, self.dtype).reshape(*columns, *spinor))
        return products.reshape(*columns, -1).T

    def rmatvec(self, x: ArrayLike) -> Array:
        """The same for the adjoint."""
        return self.H.matvec(x)

    def linear_operator(self) -> Any:  # noqa: ANN401
        """The matrix as a `scipy.sparse.linalg.LinearOperator`."""
        return importlib.import_module("scipy.sparse.linalg").LinearOperator(
            self.shape, self.matvec, self.rmatvec, matmat=self.matvec, rmatmat=self.rmatvec, dtype=self.dtype
        )

    def _shapes(self) -> tuple[core.FieldShape, core.FieldShape]:
        return self.operator._turns.ask(core.part_shapes, self.operator._open, self._code)

    def _spinors(self, layout: Layout | None) -> list[Spinors]:
        return [Spinors(self.operator, layout, shape) for shape in self._shapes()]

    @collective
    def _plain_shapes(self) -> list[tuple[int, ...]]:
        if self.operator.lattice.local_dims != self.operator.lattice.dims:
            raise UnsupportedError("flat vectors are for one rank, since SciPy would not sum over the others")
        return [spinors.form(None).shape for spinors in self._spinors(None)]

    def _terms(self, weights: ArrayLike, y: Arrays, x: Arrays, layout: Layout | None) -> tuple[Reals, Address, Address]:
        factors = c_numbers(numpy.atleast_1d(weights), numpy.float64, (None,), "weights")
        outputs, inputs = self._spinors(layout)
        return factors, outputs.exactly(len(factors), y, "y"), inputs.exactly(len(factors), x, "x")


class Part(Matrix):
    """What `Operator.part` and `Matrix.H` return. It follows every change of its operator."""

    def __init__(self, op: Operator, code: int) -> None:
        self._op, self._code = op, code

    @property
    def operator(self) -> Operator:
        return self._op


class Operator(OnLattice[core.Operator], Matrix):
    """The Dirac operator M of an action on a gauge field.

    Plain spinors are [t][z][y][x][spin][colour]. Domain walls have [s] before the spin, and doublets [flavour].
    Staggered quarks and the Laplacian have no spin.
    """

    _code = core.QL_M

    def __init__(self, gauge: Gauge, **options: Unpack[OperatorOptions]) -> None:
        super().__init__(gauge, core.Operator(), core.ql_operator_destroy)
        self._create(core.ql_operator_create, gauge, core.Gauge, options)

    @property
    def operator(self) -> Operator:
        return self

    def part(self, name: PartName, *, pauli_villars: bool = False) -> Matrix:
        """A part of the operator, such as "schur" or "hop-eo". For domain walls, `pauli_villars` makes the mass 1."""
        if name not in get_args(PartName):
            raise InvalidArgumentError(f"unknown part {name!r}: the choices are {', '.join(get_args(PartName))}")
        code: int = getattr(core, f"QL_{name.upper().replace('-', '_')}")
        return Part(self, code + (core.QL_PAULI_VILLARS if pauli_villars else 0))

    @collective
    def set(self, **numbers: float | Sequence[float]) -> None:
        """Changes numerical options one after another, or components such as `twist_x`. `mass` unsets `kappa`."""
        self._set_numbers(core.ql_operator_set, numbers)

    @collective
    def set_links(self, role: Literal["clover", "long"], gauge: Gauge) -> None:
        """Takes the links of the clover term, or of the staggered three-link term, from another gauge field."""
        links = handle_of(gauge, core.Gauge, "gauge")
        self._turns.call(core.ql_operator_set_links, self._open, c_text(role, "role"), links)

    @collective
    def finish_force(
        self, *, out: Arrays | None = None, clover_out: Arrays | None = None, layout: Layout | None = None
    ) -> Array:
        """The force of all the terms that have been added, which are then dropped.

        If the clover term has links of its own, `clover_out` gets the force on those, and the result is the rest.
        """
        form = links_form(self, layout)
        force, address = form.output(out)
        on_clover = None if clover_out is None else form.output(clover_out, "clover_out")[1]
        self._turns.call(core.ql_force_finish, self._open, layout_handle(layout), address, on_clover)
        return force
