"""An exception for each status of the C API."""

from typing import Any, ClassVar

from ._library import core


class Error(Exception):
    """A call has failed, and has left its objects usable. `status` is the C API's number."""

    status: ClassVar[int]


class InvalidArgumentError(Error, ValueError):
    """A bad object, option, number or array, or a missing parameter."""

    status = core.QL_INVALID_ARGUMENT


class NotConvergedError(Error, RuntimeError):
    """The tolerance was missed. `x` is what the call would have returned: for a solve, the best solution found."""

    status = core.QL_NOT_CONVERGED
    x: Any = None


class OutOfMemoryError(Error, MemoryError):
    """A field does not fit in the memory."""

    status = core.QL_OUT_OF_MEMORY


class BadFileError(Error, OSError):
    """A file cannot be read or written, or is of unknown format, truncated or corrupt."""

    status = core.QL_BAD_FILE


class UnsupportedError(Error, NotImplementedError):
    """The call is valid, but not on this CPU or in this build."""

    status = core.QL_UNSUPPORTED


class SingularError(Error, ArithmeticError):
    """The diagonal term has no inverse, or a set-up has met a singular matrix."""

    status = core.QL_SINGULAR


class InternalError(Error, RuntimeError):
    """A fault of the library or of MPI."""

    status = core.QL_INTERNAL_ERROR


class MismatchError(Error, ValueError):
    """The application's operator is not ours, or a set-up is another operator's."""

    status = core.QL_MISMATCH


class CallInterruptedError(Error):
    """The function of `Lattice.set_interrupt` has ended the call, or another rank was interrupted."""

    status = core.QL_INTERRUPTED


_BY_STATUS = {kind.status: kind for kind in Error.__subclasses__()}


def error_of(failure: core.Failure) -> Error:
    status, message = failure.args
    return _BY_STATUS[status](message.decode(errors="replace"))
