"""Lattice QCD Dirac operators, solvers and measurements on NumPy arrays.

gauge = quarkline.Gauge.read("my.milc")
op = quarkline.Operator(gauge, action="clover", kappa=0.1342, csw=1.769)
x = quarkline.Solver(op, tolerance=1e-10).solve(b)

Options are keywords, and `options()` lists them. Extents and other lists of four numbers run from x to t. The axes of
an array run from t to x, and a leading axis may count several spinor fields.
"""

from ._errors import (
    BadFileError,
    CallInterruptedError,
    Error,
    InternalError,
    InvalidArgumentError,
    MismatchError,
    NotConvergedError,
    OutOfMemoryError,
    SingularError,
    UnsupportedError,
)
from ._field import Field, FieldFile, field_file
from ._gauge import FieldStrength, FixedGauge, Gauge, file_dims
from ._lattice import Lattice, Layout, colours
from ._library import core as _loaded
from ._library import why_no_mpi as _why_no_mpi
from ._measure import GAMMA, Baryons, baryons, contract, mesons, noise, noise_count, shift, smear
from ._operator import Matrix, Operator
from ._options import Option, options
from ._solver import Modes, Report, Solver

__version__ = _loaded.ql_version()
#: Whether a lattice can take a communicator.
HAS_MPI = _why_no_mpi is None

__all__ = [
    "GAMMA",
    "HAS_MPI",
    "BadFileError",
    "Baryons",
    "CallInterruptedError",
    "Error",
    "Field",
    "FieldFile",
    "FieldStrength",
    "FixedGauge",
    "Gauge",
    "InternalError",
    "InvalidArgumentError",
    "Lattice",
    "Layout",
    "Matrix",
    "MismatchError",
    "Modes",
    "NotConvergedError",
    "Operator",
    "Option",
    "OutOfMemoryError",
    "Report",
    "SingularError",
    "Solver",
    "UnsupportedError",
    "baryons",
    "colours",
    "contract",
    "field_file",
    "file_dims",
    "mesons",
    "noise",
    "noise_count",
    "options",
    "shift",
    "smear",
]
