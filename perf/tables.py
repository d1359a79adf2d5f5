#!/usr/bin/env python3
"""Writes the tables of the README and of the performance page from perf/measurements.json.

Each entry of that file is a table whose first row is its heading. Figures are strings, which keeps their digits.
A page marks the place of a table with the comment <!-- measurements: NAME -->.
"""

import argparse
import json
import pathlib
import re
import sys

Table = list[list[str]]

ROOT = pathlib.Path(__file__).resolve().parents[1]
PAGES = (ROOT / "README.md", ROOT / "docs/performance.md")
MARKED_TABLE = re.compile(r"(<!-- measurements: (\S+) -->\n\n)(?:\|.*\n)*")


def measurements() -> dict[str, Table]:
    tables: dict[str, Table] = json.loads((ROOT / "perf/measurements.json").read_text(encoding="utf-8"))
    return tables


def markdown(table: Table) -> str:
    lines = ["|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in table]
    lines.insert(1, "|" + "---|" * len(table[0]))
    return "".join(f"{line}\n" for line in lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a page is out of date")
    args = parser.parse_args()
    tables = measurements()
    for page in PAGES:
        old = page.read_text(encoding="utf-8")
        new = MARKED_TABLE.sub(lambda match: match[1] + markdown(tables[match[2]]), old)
        if not args.check:
            page.write_text(new, encoding="utf-8")
        elif new != old:
            print(f"{page.name} differs from perf/measurements.json: run perf/tables.py", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
