"""Numbers and short lists of them, as the C API takes them."""

from typing import TypeVar

import numpy
from numpy.typing import NDArray

from ._errors import InvalidArgumentError

Number = TypeVar("Number", bound=numpy.generic)
Reals = NDArray[numpy.float64]
Complexes = NDArray[numpy.complex128]


def c_numbers(value: object, dtype: type[Number], shape: tuple[int | None, ...], name: str) -> NDArray[Number]:
    """Returns a C array of this type and shape, in which None stands for any length. No number is truncated."""
    given = numpy.asarray(value)
    if given.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, given.shape, strict=True)):
        needed = str(shape).replace("None", "n")
        raise InvalidArgumentError(f"{name} has the shape {given.shape}, but must have {needed}")
    if given.size > 0 and not numpy.can_cast(given.dtype, dtype, "same_kind"):
        raise TypeError(f"{name} holds {given.dtype}, which cannot be taken as {numpy.dtype(dtype)}")
    result = numpy.require(given, dtype, ["C", "A"])
    if result.dtype.kind == "i" and (result != given).any():
        raise InvalidArgumentError(f"{name} is out of the range of {result.dtype}")
    return result


def c_int(value: object, name: str) -> int:
    return int(c_numbers(value, numpy.intc, (), name))


def c_double(value: object, name: str) -> float:
    return float(c_numbers(value, numpy.float64, (), name))


def as_pairs(numbers: Complexes) -> Reals:
    """A view of a C array of complex doubles as the pairs (re, im) of the C API."""
    return numbers.view(numpy.float64)
