#!/usr/bin/env python3
"""Copies a build's compilation database to another folder as clang-tidy needs it, and prints its files."""

import json
import pathlib
import sys


def main() -> None:
    source, target = (pathlib.Path(folder, "compile_commands.json") for folder in sys.argv[1:])
    units: dict[tuple[str, str], dict[str, str]] = {}
    for entry in json.loads(source.read_text()):
        # Clang does not know this flag of GCC's.
        entry["command"] = entry["command"].replace(" -fstack-reuse=none", "")
        # The kernels are the same text for every target, so each family is read for the last alone. The algebra is
        # read for all, and with it each target's own vectors.
        every_target = entry["file"].endswith("arch/generic/algebra.cpp")
        units[entry["file"], entry["command"] if every_target else ""] = entry
    target.write_text(json.dumps(list(units.values())))
    print(*sorted({name for name, _ in units if name.endswith((".c", ".cpp", ".cxx"))}), sep="\n")


if __name__ == "__main__":
    main()
