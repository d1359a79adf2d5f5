"""What all objects share: the life of their handle, and the rule that one call at a time uses a lattice."""

from __future__ import annotations

import abc
import collections
import contextlib
import functools
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NoReturn, ParamSpec, TypeVar, cast

import numpy

from ._errors import InvalidArgumentError, error_of
from ._library import core
from ._numbers import c_double, c_numbers
from ._options import c_key, words

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._lattice import Lattice

P = ParamSpec("P")
Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])
Kind = TypeVar("Kind", bound=core.AnyHandle)
Other = TypeVar("Other", bound=core.AnyHandle)

# The attribute that marks an exception of which the other ranks have already learned.
_IS_SHARED = "_quarkline_is_shared"


def checked(function: Callable[P, Result], *args: P.args, **kwargs: P.kwargs) -> Result:
    """Calls the library, and raises the exception of its status."""
    try:
        return function(*args, **kwargs)
    except core.Failure as failure:
        raise error_of(failure) from None


class Turns:
    """Lets the calls on one lattice take turns. `ask` and `call` need the lock to be held."""

    def __init__(self, has_ranks: bool) -> None:
        self.lock = threading.RLock()
        self.has_ranks = has_ranks
        self._is_in_library = False
        self._doomed: collections.deque[Callable[[], None]] = collections.deque()

    def ask(self, function: Callable[P, Result], *args: P.args, **kwargs: P.kwargs) -> Result:
        """Calls a function that may fail on this rank alone."""
        if self._is_in_library:
            raise RuntimeError("a callback or a signal handler cannot use the lattice whose call is in progress")
        try:
            self._is_in_library = True
            return checked(function, *args, **kwargs)
        finally:
            self._is_in_library = False

    def call(self, function: Callable[P, Result], *args: P.args, **kwargs: P.kwargs) -> Result:
        """Calls a collective function."""
        try:
            return self.ask(function, *args, **kwargs)
        except BaseException as error:
            setattr(error, _IS_SHARED, True)
            raise

    def share(self, error: BaseException, handle: core.AnyHandle) -> None:
        """Makes the other ranks' next call fail, since this rank will not join it."""
        if self.has_ranks and not hasattr(error, _IS_SHARED):
            setattr(error, _IS_SHARED, True)
            with contextlib.suppress(Exception):
                self.ask(core.refuse, handle, (str(error) or type(error).__name__).encode(errors="replace"))

    def doom(self, destroy: Callable[[], None]) -> None:
        """Destroys a handle once the lattice is idle. The garbage collector may run at any time, on any thread."""
        self._doomed.append(destroy)
        self.destroy_doomed()

    def destroy_doomed(self) -> None:
        if self._doomed and self.lock.acquire(blocking=False):
            try:
                while self._doomed and not self._is_in_library:
                    self._doomed.popleft()()
            finally:
                self.lock.release()


def _in_turn(method: Method, is_collective: bool) -> Method:
    @functools.wraps(method)
    def take_turn(first: object, /, *args: object, **kwargs: object) -> object:
        # A part of an operator has no handle of its own.
        owner = getattr(first, "operator", first)
        if not isinstance(owner, Handle):
            raise TypeError(f"{method.__name__} needs an object of quarkline first, and not a {type(owner).__name__}")
        turns = owner._turns
        try:
            with turns.lock:
                try:
                    return method(first, *args, **kwargs)
                except BaseException as error:
                    if is_collective:
                        turns.share(error, owner._handle if owner._handle.is_open else owner.lattice._handle)
                    raise
        finally:
            turns.destroy_doomed()

    return cast(Method, take_turn)


def exclusive(method: Method) -> Method:
    """Holds the lattice of the first argument throughout, so that no thread can change what has been checked."""
    return _in_turn(method, is_collective=False)


def collective(method: Method) -> Method:
    """Like `exclusive`. If one rank's arguments are refused before they reach the library, all ranks fail."""
    return _in_turn(method, is_collective=True)


class Handle(abc.ABC, Generic[Kind]):
    """An object of the library. It keeps alive what it was made from, and is freed when it is no longer used."""

    def __init__(self, turns: Turns, empty: Kind, destroy: Callable[[Kind], None]) -> None:
        self._turns = turns
        self._handle = empty
        self._finalizer = weakref.finalize(self, turns.doom, functools.partial(destroy, empty))
        # At exit another thread may still be in a call, and the system frees everything anyway.
        self._finalizer.atexit = False

    @property
    @abc.abstractmethod
    def lattice(self) -> Lattice:
        """The lattice that the object belongs to."""

    @exclusive
    def close(self) -> None:
        """Frees the object now. The objects that were made from it stay usable."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} of quarkline cannot be copied or pickled")

    @property
    def _open(self) -> Kind:
        if not self._handle.is_open:
            raise InvalidArgumentError(f"the {type(self).__name__} has been closed")
        return self._handle

    def _sibling(self, value: object, kind: type[Other], name: str) -> Other:
        """The handle that a C function takes first. It must be on the lattice whose lock and extents are in use."""
        if isinstance(value, Handle) and value.lattice is not self.lattice:
            raise InvalidArgumentError(f"{name} belongs to another lattice")
        return handle_of(value, kind, name)

    def _set_numbers(
        self, setter: Callable[[Kind, bytes, float], None], numbers: Mapping[str, float | Sequence[float]]
    ) -> None:
        steps: list[tuple[bytes, float]] = []
        for key, value in numbers.items():
            if numpy.ndim(value) == 0:
                steps.append((c_key(key), c_double(value, key)))
            else:
                four = c_numbers(value, numpy.float64, (4,), key).tolist()
                steps += [(c_key(f"{key}_{axis}"), each) for axis, each in zip("xyzt", four, strict=True)]
        for step in steps:
            self._turns.call(setter, self._open, *step)


class OnLattice(Handle[Kind]):
    """Any object but the lattice itself."""

    def __init__(self, parent: Handle[Any], empty: Kind, destroy: Callable[[Kind], None]) -> None:
        if not isinstance(parent, Handle):
            raise TypeError(f"a {type(self).__name__} cannot be made from a {type(parent).__name__}")
        super().__init__(parent._turns, empty, destroy)
        self._lattice = parent.lattice

    @property
    def lattice(self) -> Lattice:
        return self._lattice

    @collective
    def _create(
        self,
        create: Callable[[Kind, Other, bytes], None],
        parent: object,
        kind: type[Other],
        options: Mapping[str, object],
    ) -> None:
        self._turns.call(create, self._handle, handle_of(parent, kind, "the first argument"), words(options))


def handle_of(value: object, kind: type[Kind], name: str) -> Kind:
    if not (isinstance(value, Handle) and isinstance(value._handle, kind)):
        raise TypeError(f"{name} must be a quarkline.{kind.__name__}, and not a {type(value).__name__}")
    return cast(Kind, value._open)


def optional_handle(value: object, kind: type[Kind], name: str) -> Kind | None:
    return None if value is None else handle_of(value, kind, name)


def layout_handle(layout: object) -> core.Layout | None:
    return optional_handle(layout, core.Layout, "layout")
