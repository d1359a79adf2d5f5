#!/usr/bin/env python3
"""Checks that each folder includes only itself and those before it, and that only comm/ calls MPI."""

import pathlib
import re
import sys

ORDER = [
    "include", "base", "kernels", "arch", "comm", "lattice", "io", "gauge", "operators", "solvers", "measure",
    "hmc", "api", "perf", "cli", "tests",
]  # fmt: skip

# This program is itself a layer between the library and MPI.
MAY_CALL_MPI = ("comm/", "tests/", "perf/overlap_bench.cpp")


def problems(name: str, text: str) -> list[str]:
    allowed = ORDER[: ORDER.index(name.split("/")[0]) + 1]
    found = [
        f"{name} includes {folder}/, which does not come before its own folder"
        for folder in re.findall(r'^\s*#\s*include\s+"([^"/]+)/', text, re.MULTILINE)
        if folder not in allowed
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
