"""Loads the compiled library: the one with MPI if it was built and its MPI is there, and else the one without."""

import importlib
from typing import TYPE_CHECKING

__all__ = ["core", "why_no_mpi"]

why_no_mpi: str | None = None

if TYPE_CHECKING:
    from . import _core as core
else:
    try:
        core = importlib.import_module("._mpi._core", __package__)
    except ImportError as error:
        why_no_mpi = (
            "this package was built without MPI; install MPI with its headers, and build the package again"
            if isinstance(error, ModuleNotFoundError)
            else f"the MPI that this package was built for cannot be loaded: {error}"
        )
        core = importlib.import_module("._core", __package__)
