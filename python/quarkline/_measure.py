"""Covariant shifts, the smearing of quarks, noise, and contractions by time slice.

Contractions have the weight exp(-i p x), and `momenta` lists the integers (n_x, n_y, n_z) of each p = 2 pi n / L.
Without `momenta` the result is that at rest, and has no axis for them. Every rank gets all times.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, Arrays, Spinors
from ._errors import InvalidArgumentError
from ._field import Field, Quarks, map_quarks, require_no_layout
from ._handle import collective, exclusive, handle_of, layout_handle
from ._lattice import Lattice, Layout, colours
from ._library import core
from ._numbers import Complexes, Reals, as_pairs, c_int, c_numbers
from ._options import words

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import NoiseOptions, QuarkSmearingOptions
    from ._operator import Operator

Momenta = NDArray[numpy.intc]

#: GAMMA[n] is the product of gamma_x, gamma_y, gamma_z and gamma_t, in this order, for the bits 0 to 3 that are set
#: in n. So GAMMA[8] is gamma_t, and GAMMA[15] is gamma_5.
GAMMA: Complexes = numpy.array(core.gammas())
GAMMA.flags.writeable = False


class Baryons(NamedTuple):
    """tr(GAMMA[n] C) as [momentum][n][t], where C is the spin matrix of a correlator."""

    proton: Complexes
    delta: Complexes


def _quark_shape(op: Operator, x: object) -> core.FieldShape:
    handle = handle_of(op, core.Operator, "op")
    return x._shape if isinstance(x, Field) else core.quark_shape(handle)


@collective
def shift(
    op: Operator,
    x: Quarks,
    /,
    axis: Literal["x", "y", "z", "t", 0, 1, 2, 3],
    *,
    backward: bool = False,
    out: Quarks | None = None,
    layout: Layout | None = None,
) -> Quarks:
    """U_mu(x) psi(x + mu), or backward U_mu(x - mu)^dagger psi(x - mu), with the operator's links and boundary."""
    shape = _quark_shape(op, x)
    if isinstance(axis, str) and axis not in tuple("xyzt"):
        raise InvalidArgumentError(f"axis is {axis!r}, but must be x, y, z or t")
    mu = "xyzt".index(axis) if isinstance(axis, str) else c_int(axis, "axis")
    way = core.QL_BACKWARD if backward else core.QL_FORWARD
    on_arrays = functools.partial(core.ql_shift, op._open, mu, way)
    on_fields = functools.partial(core.ql_field_shift, op._open, mu, way)
    return map_quarks(op, op, x, "x", out, layout, (shape, shape), on_arrays, on_fields)


@collective
def smear(
    op: Operator,
    x: Quarks,
    /,
    *,
    out: Quarks | None = None,
    layout: Layout | None = None,
    **options: Unpack[QuarkSmearingOptions],
) -> Quarks:
    """Gaussian smearing of quarks, with the operator's gauge field and boundary."""
    shape = _quark_shape(op, x)
    on_arrays = functools.partial(core.ql_smear, op._open, words(options))
    on_fields = functools.partial(core.ql_field_smear, op._open, words(options))
    return map_quarks(op, op, x, "x", out, layout, (shape, shape), on_arrays, on_fields)


@exclusive
def noise_count(op: Operator, /, **options: Unpack[NoiseOptions]) -> int:
    """The number of sources into which the options dilute a noise field."""
    count = numpy.zeros((), numpy.intc)
    op._turns.ask(core.ql_noise_count, handle_of(op, core.Operator, "op"), words(options), count)
    return int(count)


@collective
def noise(
    op: Operator,
    /,
    first: int = 0,
    count: int | None = None,
    *,
    out: Arrays | None = None,
    layout: Layout | None = None,
    **options: Unpack[NoiseOptions],
) -> Array:
    """The diluted sources of a noise field, from number `first` on. By default it gives all that remain."""
    first = c_int(first, "first")
    if count is None:
        count = max(noise_count(op, **options) - first, 1)
    sources, address = Spinors(op, layout, _quark_shape(op, None)).form(count).output(out)
    op._turns.call(core.ql_noise, op._open, words(options), first, layout_handle(layout), count, address)
    return sources


def _sums(
    lattice: Lattice,
    outer: tuple[int, ...],
    momenta: ArrayLike | None,
    inner: tuple[int, ...],
    function: Callable[[int, Momenta, Reals], None],
) -> Complexes:
    """Calls a function that writes [outer][momentum][inner][t]."""
    waves = c_numbers([(0, 0, 0)] if momenta is None else momenta, numpy.intc, (None, 3), "momenta")
    sums = numpy.zeros((*outer, len(waves), *inner, lattice.dims[3]), numpy.complex128)
    lattice._turns.call(function, len(waves), waves, as_pairs(sums))
    return sums.squeeze(len(outer)) if momenta is None else sums


@collective
def contract(
    op: Operator, x: Quarks, y: Quarks, /, momenta: ArrayLike | None = None, *, layout: Layout | None = None
) -> Complexes:
    """x_i^dagger GAMMA[n] y_i on each time slice, as [i][momentum][n][t]. Fields without spin have only n = 0."""
    shape = _quark_shape(op, x)
    if isinstance(x, Field):
        require_no_layout(layout)
        count = x._count
        function = functools.partial(
            core.ql_field_contract, op._sibling(x, core.Field, "x"), handle_of(y, core.Field, "y")
        )
    else:
        spinors = Spinors(op, layout, shape)
        count, left = spinors.input(x, "x")
        right = spinors.exactly(count or 1, y, "y")
        function = functools.partial(core.ql_contract, op._open, layout_handle(layout), count or 1, left, right)
    return _sums(op.lattice, (count,) if count else (), momenta, (len(GAMMA) if shape.has_spin else 1,), function)


def _on_propagators(
    lattice: Lattice,
    propagators: dict[str, object],
    layout: Layout | None,
    on_arrays: Callable[..., None],
    on_fields: Callable[..., None],
) -> Callable[[int, Momenta, Reals], None]:
    handle = handle_of(lattice, core.Lattice, "lattice")
    if not any(isinstance(each, Field) for each in propagators.values()):
        spinors = Spinors(lattice, layout, core.FieldShape())
        addresses = [spinors.exactly(4 * colours(), each, name) for name, each in propagators.items()]
        return functools.partial(on_arrays, handle, layout_handle(layout), *addresses)
    require_no_layout(layout)
    return functools.partial(
        on_fields, *(lattice._sibling(each, core.Field, name) for name, each in propagators.items())
    )


@collective
def mesons(
    lattice: Lattice, a: Quarks, b: Quarks, /, momenta: ArrayLike | None = None, *, layout: Layout | None = None
) -> Complexes:
    """tr(gamma_5 a^dagger gamma_5 GAMMA[m] b GAMMA[n]), as [momentum][m][n][t].

    A propagator holds a spinor field for each spin and colour of its source, with the colour faster.
    """
    function = _on_propagators(lattice, {"a": a, "b": b}, layout, core.ql_mesons, core.ql_field_mesons)
    return _sums(lattice, (), momenta, (len(GAMMA), len(GAMMA)), function)


@collective
def baryons(
    lattice: Lattice, up: Quarks, down: Quarks, /, momenta: ArrayLike | None = None, *, layout: Layout | None = None
) -> Baryons:
    """The correlators of the proton and of the delta of three up quarks, from propagators as in `mesons`."""
    function = _on_propagators(lattice, {"up": up, "down": down}, layout, core.ql_baryons, core.ql_field_baryons)
    return Baryons(*_sums(lattice, (2,), momenta, (len(GAMMA),), function))
