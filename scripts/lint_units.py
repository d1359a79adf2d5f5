#!/usr/bin/env python3
"""Joins the compilation databases of builds into one as clang-tidy needs it, and prints its files."""

import argparse
import json
import pathlib


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=pathlib.Path)
    parser.add_argument("builds", type=pathlib.Path, nargs="+", help="later ones add only what the first lacks")
    args = parser.parse_args()
    units: dict[tuple[str, str], dict[str, str]] = {}
    for build in reversed(args.builds):
        for entry in json.loads((build / "compile_commands.json").read_text()):
            # What nvcc compiles is read as the tests compile it for the host.
            if "--generate-code" in entry["command"]:
                continue
            # Clang does not know this flag of GCC's.
            entry["command"] = entry["command"].replace(" -fstack-reuse=none", "")
            # The kernels are the same text for every target, so each family is read for the last alone. The probes are
            # read for all, and with them each target's own vectors.
            target = (
                entry["command"].partition("QL_TARGET=")[2].split()[0] if entry["file"].endswith("probes.cpp") else ""
            )
            units[entry["file"].removeprefix(entry["directory"]), target] = entry
    (args.out / "compile_commands.json").write_text(json.dumps(list(units.values())))
    names = {entry["file"] for entry in units.values()}
    print(*sorted(name for name in names if name.endswith((".c", ".cpp", ".cxx"))), sep="\n")


if __name__ == "__main__":
    main()
