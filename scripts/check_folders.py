#!/usr/bin/env python3
"""Checks that code includes headers only from its own folder and earlier ones, and that only comm/ calls MPI."""

import pathlib
import re
import sys

ORDER = [
    "include", "base", "kernels", "arch", "comm", "lattice", "io", "gauge", "operators", "solvers", "measure",
    "hmc", "checks", "options", "api", "hosts", "python", "perf", "cli", "tests",
]  # fmt: skip

# The same rule holds among the subfolders of these folders. A file directly in one of them ties its subfolders
# together or serves them all, so it has no place in the order.
SUBFOLDERS = {
    "kernels": [
        "abi",
        "simd",
        "sites",
        "blas",
        "stencil",
        "gauge",
        "wilson",
        "mobius",
        "staggered",
        "brillouin",
        "multigrid",
        "measure",
    ],
    "lattice": ["geometry", "tuning", "field", "stencil", "blas", "layout"],
    "gauge": ["smearing", "observables", "action", "update"],
    "operators": ["wilson", "mobius", "staggered", "brillouin", "laplacian"],
    "solvers": ["krylov", "eigen", "multigrid"],
    "hmc": ["rational", "monomials", "integrators"],
}

# The benchmark is itself a layer between the library and MPI, and the adapters are outside the library.
MAY_CALL_MPI = ("comm/", "tests/", "perf/overlap_bench.cpp", "hosts/common/ranks.cpp")


def comes_later(header: str, name: str) -> bool:
    """Whether the header's folder or subfolder comes after that of the file `name`."""
    theirs, ours = header.split("/")[:-1], name.split("/")[:-1]
    if theirs[0] != ours[0]:
        return theirs[0] not in ORDER[: ORDER.index(ours[0])]
    if ours[0] not in SUBFOLDERS or len(theirs) < 2 or len(ours) < 2:
        return False
    order = SUBFOLDERS[ours[0]]
    return theirs[1] not in order[: order.index(ours[1]) + 1]


def problems(name: str, text: str) -> list[str]:
    folder, *below = name.split("/")[:-1]
    if below and folder in SUBFOLDERS and below[0] not in SUBFOLDERS[folder]:
        return [f"{folder}/{below[0]}/ is not listed in scripts/check_folders.py"]
    found = [
        f"{name} includes {header}, whose folder does not come before its own"
        for header in re.findall(r'^\s*#\s*include\s+"([^"/]+/[^"]+)"', text, re.MULTILINE)
        if comes_later(header, name)
    ]
    if not name.startswith(MAY_CALL_MPI) and re.search(r"\bMPI_[A-Z][a-z_]+\(", text):
        found.append(f"{name} calls MPI")
    return found


def main() -> int:
    root = pathlib.Path(__file__).resolve().parents[1]
    files = [path for folder in ORDER for path in (root / folder).rglob("*") if path.suffix in {".cpp", ".hpp", ".h"}]
    found = [problem for path in files for problem in problems(path.relative_to(root).as_posix(), path.read_text())]
    print("\n".join(found) or f"{len(files)} files keep the folder order")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
