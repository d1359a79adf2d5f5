"""Resident fields, and calls that take either those or arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy
from numpy.typing import ArrayLike

from ._arrays import Array, Arrays, Spinors
from ._errors import InvalidArgumentError, NotConvergedError
from ._handle import Handle, OnLattice, checked, collective, handle_of, layout_handle, optional_handle
from ._lattice import Coordinates, Layout, coordinates
from ._library import core
from ._numbers import Complexes, as_pairs, c_int, c_numbers
from ._options import Path, c_text, words

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import FieldInputOptions, FieldOptions, FieldOutputOptions, NoiseOptions
    from ._operator import Operator


class FieldFile(NamedTuple):
    """The extents of a file of quark fields, and the number of its fields without their sources."""

    dims: Coordinates
    fields: int


def field_file(path: Path) -> FieldFile:
    """Describes a file that `Field.write` wrote."""
    dims, count = numpy.zeros(4, numpy.intc), numpy.zeros((), numpy.intc)
    checked(core.ql_field_file_count, c_text(path, "path"), dims, count)
    return FieldFile(coordinates(dims), int(count))


class Field(OnLattice[core.Field]):
    """Spinors of the kind that `op` acts on, kept in the library's own order so that calls convert nothing.

    They start as `data`, or else as zero. Its arrays have an axis that counts the spinors if `data` has one, or if
    `count` is given.
    """

    def __init__(
        self,
        op: Operator,
        data: Arrays | None = None,
        *,
        layout: Layout | None = None,
        **options: Unpack[FieldOptions],
    ) -> None:
        super().__init__(op, core.Field(), core.ql_field_destroy)
        if data is not None and options.get("count") is None:
            with Field(op, **options) as one:
                options["count"] = one._count_of(data, layout)
        self._create(core.ql_field_create, op, core.Operator, options)
        self._shape = core.field_shape(self._open)
        self._count = None if options.get("count") is None else self._shape.count
        if data is not None:
            self.set_array(data, layout=layout)

    @classmethod
    def read(cls, op: Operator, path: Path, **options: Unpack[FieldOptions]) -> Field:
        """Reads all the fields of a file that `write` wrote, without their sources."""
        if options.get("count") is None:
            options["count"] = field_file(path).fields
        field = cls(op, **options)
        field.load(path)
        return field

    @property
    def count(self) -> int:
        """The number of spinor fields."""
        return self._shape.count

    @property
    def sites(self) -> str:
        """One of "all", "even" and "odd"."""
        return self._shape.sites

    @property
    def precision(self) -> int:
        """The bits in each real number."""
        return self._shape.bits

    @collective
    def set_array(self, data: Arrays, *, layout: Layout | None = None) -> None:
        """Replaces the spinors by a copy of these."""
        address = Spinors(self, layout, self._shape).exactly(self.count, data, "data")
        self._turns.call(core.ql_field_import, self._open, layout_handle(layout), address)

    @collective
    def array(self, *, out: Arrays | None = None, layout: Layout | None = None) -> Array:
        """A copy of the spinors."""
        data, address = Spinors(self, layout, self._shape).form(self._count).output(out)
        self._turns.call(core.ql_field_export, self._open, layout_handle(layout), address)
        return data

    @collective
    def write(self, path: Path, *, sources: Field | None = None, **options: Unpack[FieldOutputOptions]) -> None:
        """Writes a field on all sites as SciDAC or NumPy. With `sources` the file is a USQCD propagator."""
        paired = optional_handle(sources, core.Field, "sources")
        self._turns.call(core.ql_field_write, self._open, paired, c_text(path, "path"), words(options))

    @collective
    def load(self, path: Path, *, sources: Field | None = None, **options: Unpack[FieldInputOptions]) -> None:
        """Replaces the spinors by those of a file. `sources` gets the sources of a propagator."""
        paired = optional_handle(sources, core.Field, "sources")
        self._turns.call(core.ql_field_read, self._open, paired, c_text(path, "path"), words(options))

    @collective
    def set_noise(self, first: int = 0, **options: Unpack[NoiseOptions]) -> None:
        """Replaces the spinors by diluted noise sources, from number `first` on."""
        self._turns.call(core.ql_field_noise, self._open, words(options), c_int(first, "first"))

    @collective
    def copy_from(self, other: Field) -> None:
        """Copies a field of any precision. If only one of the two holds all sites, one parity is copied."""
        self._turns.call(core.ql_field_copy, self._open, handle_of(other, core.Field, "other"))

    @collective
    def axpby(self, a: ArrayLike, x: Field, b: ArrayLike, y: Field) -> None:
        """Sets this field to a x + b y. A coefficient is one complex number, or one for each spinor field."""
        left, right = handle_of(x, core.Field, "x"), handle_of(y, core.Field, "y")
        first, second = as_pairs(self._coefficients(a, "a")), as_pairs(self._coefficients(b, "b"))
        self._turns.call(core.ql_field_axpby, self._open, first, left, second, right)

    @collective
    def dot(self, other: Field) -> Complexes:
        """This field's adjoint times the other, summed over the whole lattice, for each spinor field."""
        products = numpy.zeros(self.count, numpy.complex128)
        self._turns.call(core.ql_field_dot, self._open, handle_of(other, core.Field, "other"), as_pairs(products))
        return products if self._count else products[0]

    def _coefficients(self, value: ArrayLike, name: str) -> Complexes:
        each = numpy.full(self.count, value) if numpy.ndim(value) == 0 else value
        return c_numbers(each, numpy.complex128, (self.count,), name)

    @collective
    def _count_of(self, data: Arrays, layout: Layout | None) -> int | None:
        return Spinors(self, layout, self._shape).count_of(data)


Quarks = TypeVar("Quarks", Array, Field)


def require_no_layout(layout: Layout | None) -> None:
    if layout is not None:
        raise InvalidArgumentError("a layout describes arrays, and does nothing for a Field")


class Keeping:
    """Hands the result to a NotConvergedError, through which it could otherwise not be reached."""

    def __init__(self, result: object) -> None:
        self._result = result

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, NotConvergedError):
            error.x = self._result


def map_quarks(
    owner: Handle[Any],
    op: Operator,
    x: Quarks,
    name: str,
    out: Quarks | None,
    layout: Layout | None,
    shapes: tuple[core.FieldShape, core.FieldShape],
    on_arrays: Callable[[core.Layout | None, int, int, int], None],
    on_fields: Callable[[core.Field, core.Field], None],
) -> Quarks:
    """Calls whichever of two functions of `owner` suits x. `shapes` are those of the output and of the input."""
    if isinstance(x, Field):
        require_no_layout(layout)
        if out is None:
            like: dict[str, Any] = {"sites": shapes[0].sites, "physical": shapes[0].ls == 1, "precision": x.precision}
            out = Field(op, count=x._count, **like)
        with Keeping(out):
            owner._turns.call(on_fields, handle_of(out, core.Field, "out"), x._open)
        return out
    inputs = Spinors(owner, layout, shapes[1])
    outputs = inputs if shapes[0] is shapes[1] else Spinors(owner, layout, shapes[0])
    count, source = inputs.input(x, name)
    result, target = outputs.form(count).output(out)
    with Keeping(result):
        owner._turns.call(on_arrays, layout_handle(layout), count or 1, target, source)
    return result
