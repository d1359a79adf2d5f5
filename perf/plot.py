#!/usr/bin/env python3
"""Draws the roofline and the comparison with the peers, from perf/measurements.json."""

import argparse
import pathlib

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter
from tables import measurements

Row = dict[str, str]

DOCS = pathlib.Path(__file__).resolve().parents[1] / "docs"
PROGRAMS = {"Quarkline": "#0b5fa5", "QPhiX": "#e08a1e", "Grid": "#8c8c8c"}
PRECISIONS = {"64": "#5b2a86", "32": "#0b5fa5", "16": "#1b9e77"}
MARKERS = {"Dslash": "o", "Wilson Schur": "s", "clover Schur": "^"}


def rows_of(name: str) -> list[Row]:
    heading, *rows = measurements()[name]
    return [dict(zip(heading, cells, strict=True)) for cells in rows]


def draw_peers(axes: Axes, rows: list[Row]) -> None:
    width = 0.27
    for place, (program, colour) in enumerate(PROGRAMS.items()):
        bars = [(i + (place - 1) * width, float(row[program])) for i, row in enumerate(rows) if row[program]]
        drawn = axes.bar([x for x, _ in bars], [rate for _, rate in bars], width, color=colour, label=program)
        axes.bar_label(drawn, fmt="%.0f", fontsize=7)
    axes.set_xticks(range(len(rows)), [f"{row['Kernel'].replace(' ', chr(10))}\n{row['Bits']}" for row in rows])
    axes.tick_params(axis="x", labelsize=8)
    axes.set(xlabel="kernel, and bits of storage", ylabel="GFLOP/s", title=f"On {rows[0]['Lattice']}")
    axes.margins(y=0.18)
    axes.legend(frameon=False, ncols=len(PROGRAMS), loc="upper left")


def draw_roofline(axes: Axes, rows: list[Row], machine: Row) -> None:
    bandwidth = float(machine["Triad, GB/s"])
    least, most = 0.7, 20
    for bits in ("64", "32"):
        peak = float(machine[f"{bits}-bit peak"])
        axes.plot([least, peak / bandwidth, most], [least * bandwidth, peak, peak], color=PRECISIONS[bits])
        axes.text(most, 1.04 * peak, f"{bits}-bit peak", color=PRECISIONS[bits], ha="right", fontsize=8)
    for row in rows:
        rate = float(row["Quarkline"])
        axes.plot(rate / float(row["GB/s"]), rate, MARKERS[row["Kernel"]], color=PRECISIONS[row["Bits"]])
    for kernel, marker in MARKERS.items():
        axes.plot([], [], marker, color="black", label=kernel)
    for bits, colour in PRECISIONS.items():
        axes.plot([], [], color=colour, linewidth=5, label=f"{bits} bits")
    axes.set(xscale="log", yscale="log", xlabel="flops per byte", ylabel="GFLOP/s", title="Roofline")
    axes.set_ylim(top=1.9 * float(machine["32-bit peak"]))
    for axis, ticks in ((axes.xaxis, [1, 2, 4, 8, 16]), (axes.yaxis, [25, 50, 100, 200])):
        axis.set_ticks(ticks)
        axis.set_major_formatter(ScalarFormatter())
        axis.set_minor_formatter(NullFormatter())
    axes.legend(frameon=False, fontsize=8, ncols=2, loc="upper left")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lattice", default="32x32x32x32")
    parser.add_argument("--out", type=pathlib.Path, default=DOCS / "performance.svg")
    args = parser.parse_args()

    rows = [row for row in rows_of("wilson-kernels") if row["Lattice"] == args.lattice]
    if not rows:
        raise SystemExit(f"there are no figures for the lattice {args.lattice}")
    figure = Figure(figsize=(11, 4), layout="constrained")
    peers, roofline = figure.subplots(1, 2, width_ratios=[3, 2])
    draw_peers(peers, rows)
    draw_roofline(roofline, rows, rows_of("limits")[0])
    # The same figures give the same file.
    with mpl.rc_context({"svg.hashsalt": "quarkline", "svg.fonttype": "none"}):
        figure.savefig(args.out, metadata={"Date": None})


if __name__ == "__main__":
    main()
