#!/usr/bin/env python3
"""Turns what nvcc -Xptxas -v has printed, in a build's output on standard input, into a table of the kernels."""

import re
import subprocess
import sys

REPORT = re.compile(
    r"entry function '(?P<symbol>\w+)' for '(?P<gpu>\w+)'.*?(?P<stack>\d+) bytes stack frame, "
    r"(?P<spills>\d+) bytes spill stores.*?Used (?P<registers>\d+) registers",
    re.DOTALL,
)
SHORTER = [
    (r"_INTERNAL_\w+::|\(anonymous namespace\)::|ql::\w+::(cuda::)?|&\(?(void )?", ""),
    (r"FixedPoint<SplitComplex<ThreadLane<float> > >", "16"),
    (r"(Floating<)?SplitComplex<ThreadLane<float> >(?(1) >)", "32"),
    (r"(Floating<)?SplitComplex<ThreadLane<double> >(?(1) >)", "64"),
    (r"\(Region\)0", "interior"),
    (r"\(Region\)1", "anywhere"),
    (r"^void run<\d+, On(?:Groups|Blocks)<(sweep_of_one<)?(\w+(<[^<>]*>)?).*", r"\2"),
]


def name_of(symbol: str) -> str:
    name = subprocess.run(["c++filt", symbol], capture_output=True, text=True, check=True).stdout.strip()
    for pattern, replacement in SHORTER:
        name = re.sub(pattern, replacement, name)
    return name


def main() -> int:
    reports = list(REPORT.finditer(sys.stdin.read()))
    rows = sorted((name_of(r["symbol"]), r["gpu"], r["registers"], r["stack"], r["spills"]) for r in reports)
    for row in [("kernel", "GPU", "registers", "stack", "spills"), *rows]:
        print("{:40} {:6} {:>9} {:>6} {:>6}".format(*row))
    return 0 if reports else 1


if __name__ == "__main__":
    sys.exit(main())
