"""Lattices, and the layouts of arrays on them."""

from __future__ import annotations

import collections
import logging
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

import numpy
from numpy.typing import ArrayLike

from ._errors import InvalidArgumentError, UnsupportedError
from ._handle import Handle, OnLattice, Turns, checked, collective, exclusive
from ._library import core, why_no_mpi
from ._numbers import as_pairs, c_int, c_numbers
from ._options import words

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._arrays import Form
    from ._keywords import LatticeOptions, LayoutOptions

Coordinates = tuple[int, int, int, int]

_LEVELS = {core.QL_LOG_WARNING: logging.WARNING, core.QL_LOG_INFO: logging.INFO, core.QL_LOG_PROGRESS: logging.DEBUG}


class Communicator(Protocol):
    """A communicator of mpi4py."""

    def py2f(self) -> int: ...


def _decoding(log: Callable[[int, str], object]) -> Callable[[int, bytes], object]:
    return lambda level, message: log(_LEVELS[level], message.decode(errors="replace"))


def coordinates(four: ArrayLike) -> Coordinates:
    x, y, z, t = numpy.asarray(four).tolist()
    return x, y, z, t


def colours() -> int:
    """The N of SU(N) that the package was built for."""
    number = numpy.zeros((), numpy.intc)
    checked(core.ql_colours, number)
    return int(number)


class Lattice(Handle[core.Lattice]):
    """A lattice of even extents (x, y, z, t), with its back end, threads and ranks.

    With `comm`, each rank holds one block, and every call is collective. `coords` may give this rank's place in the
    grid `ranks`.
    """

    def __init__(
        self,
        dims: Sequence[int],
        comm: Communicator | None = None,
        coords: Sequence[int] | None = None,
        **options: Unpack[LatticeOptions],
    ) -> None:
        super().__init__(Turns(has_ranks=comm is not None), core.Lattice(), core.ql_lattice_destroy)
        extents = c_numbers(dims, numpy.intc, (4,), "dims")
        if comm is None:
            if coords is not None:
                raise InvalidArgumentError("coords does nothing without comm")
            checked(core.ql_lattice_create, self._handle, extents, words(options))
        elif not hasattr(comm, "py2f"):
            raise TypeError(f"comm must be a communicator of mpi4py, and not a {type(comm).__name__}")
        elif why_no_mpi is not None:
            raise UnsupportedError(f"a lattice cannot take a communicator, because {why_no_mpi}")
        else:
            place = None if coords is None else c_numbers(coords, numpy.intc, (4,), "coords")
            checked(core.ql_lattice_create_mpi_f, self._handle, extents, comm.py2f(), None, place, words(options))

        local, origin = numpy.zeros((2, 4), numpy.intc)
        checked(core.ql_lattice_local, self._handle, local, origin)
        self._dims, self._local_dims, self._origin = coordinates(extents), coordinates(local), coordinates(origin)
        self._backend = checked(core.ql_lattice_backend, self._handle)
        self._plain_forms: dict[object, dict[int | None, Form]] = collections.defaultdict(dict)
        # The library only borrows its callbacks.
        self._callbacks: dict[object, object] = {}
        self.set_interrupt(None)

    def __repr__(self) -> str:
        return f"<quarkline.Lattice {'x'.join(map(str, self.dims))} on {self.backend}>"

    @property
    def lattice(self) -> Lattice:
        return self

    @property
    def dims(self) -> Coordinates:
        """The extents of the whole lattice."""
        return self._dims

    @property
    def local_dims(self) -> Coordinates:
        """The extents of this rank's block."""
        return self._local_dims

    @property
    def origin(self) -> Coordinates:
        """The coordinates of the block's first site."""
        return self._origin

    @property
    def backend(self) -> str:
        """The name of the back end in use."""
        return self._backend

    @property
    def block(self) -> tuple[slice, ...]:
        """The index that takes this rank's sites out of an array [t][z][y][x]... of the whole lattice."""
        return tuple(slice(first, first + n) for first, n in zip(self.origin, self.local_dims, strict=True))[::-1]

    @exclusive
    def set_log(self, function: Callable[[int, str], object] | None) -> None:
        """Sends this rank's messages to `function(level, message)`, such as the method `log` of a `logging.Logger`."""
        self._set_callback(core.ql_lattice_set_log, _decoding(function) if callable(function) else function)

    @collective
    def set_interrupt(self, function: Callable[[], bool] | None) -> None:
        """Makes long calls ask `function` a few times a second, and raise CallInterruptedError if it says True.

        Ctrl-C needs no such function.
        """
        self._set_callback(core.ql_lattice_set_interrupt, function)

    def _set_callback(self, setter: Callable[[core.Lattice, object], None], function: object) -> None:
        if function is not None and not callable(function):
            raise TypeError(f"a {type(function).__name__} is not a function")
        # Until the call has returned, the library may have either function.
        self._callbacks[setter] = self._callbacks.get(setter), function
        self._turns.call(setter, self._open, function)
        self._callbacks[setter] = function


class Layout(OnLattice[core.Layout]):
    """The order, precision and gamma basis of arrays that are not the plain ones."""

    def __init__(self, lattice: Lattice, **options: Unpack[LayoutOptions]) -> None:
        super().__init__(lattice, core.Layout(), core.ql_layout_destroy)
        self._create(core.ql_layout_create, lattice, core.Lattice, options)

    @collective
    def set(self, **numbers: float | Sequence[float]) -> None:
        """Changes numerical options, one after another."""
        self._set_numbers(core.ql_layout_set, numbers)

    @collective
    def set_sites(self, table: ArrayLike, base: int = 0) -> None:
        """Puts the i-th local site, in the lexical order of `axis_order`, at the position `table[i] - base`."""
        entries = c_numbers(table, numpy.intc, (math.prod(self.lattice.local_dims),), "table")
        self._turns.call(core.ql_layout_set_sites, self._open, entries, c_int(base, "base"))

    @collective
    def set_gammas(self, gammas: ArrayLike) -> None:
        """Gives the Euclidean gamma matrices of the arrays, as [x, y, z, t][row][column]."""
        matrices = c_numbers(gammas, numpy.complex128, (4, 4, 4), "gammas")
        self._turns.call(core.ql_layout_set_gammas, self._open, as_pairs(matrices), b"row-major")
