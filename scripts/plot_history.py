#!/usr/bin/env python3
"""Draws each column of a log of quarkline generate against the number of the update, or draws the correlators and
effective masses in the output of quarkline spectrum --json."""

import argparse
import csv
import json
import math
import pathlib
import sys
import textwrap
from typing import Any

try:
    from matplotlib.axes import Axes
    from matplotlib.backend_bases import FigureCanvasBase
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator
except ModuleNotFoundError as missing:
    raise SystemExit(f"quarkline-plot needs Matplotlib, but {sys.executable} has no module {missing.name}") from None

COLOURS = {"pion": "C0", "rho": "C1", "nucleon": "C2", "delta": "C3", "pcac": "C4", "residual": "C5"}
# These masses belong to one time slice. The others belong to the slices t and t + 1.
QUARK_MASSES = {"pcac": "PCAC mass", "residual": "residual mass"}


def history_figure(text: str, columns: str | None, discard: int) -> Figure:
    # A running job may have written half a line.
    rows = [row for row in csv.DictReader(text.splitlines(), skipinitialspace=True) if all(row.values())][discard:]
    if not rows:
        raise ValueError("there is no update to draw")
    names = columns.split(",") if columns else [name for name in rows[0] if name != "update"]
    figure = Figure(figsize=(9, 0.6 + 1.4 * len(names)), layout="constrained")
    for place, name in enumerate(names):
        axes = figure.add_subplot(len(names), 1, place + 1)
        axes.plot([float(row["update"]) for row in rows], [float(row[name]) for row in rows], linewidth=0.7)
        axes.set_title(name.replace("_", " "), loc="left", fontsize=9, parse_math=False)
    figure.supxlabel("update")
    return figure


def draw_points(axes: Axes, name: str, lists: dict[str, list[float | None]], label: str, shift: float = 0) -> None:
    means, errors = ([math.nan if x is None else x for x in lists[key]] for key in ("mean", "error"))
    axes.errorbar(
        [t + shift for t in range(len(means))], means, errors, fmt="o", markersize=3.5, color=COLOURS[name], label=label
    )
    axes.set_xlabel("t")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def draw_masses(axes: Axes, spectrum: dict[str, Any], names: list[str]) -> None:
    """Draws effective masses, and each fit as a band over its range."""
    in_view: list[float] = []
    for place, name in enumerate(names):
        lists, fit = spectrum["effective_masses"][name], spectrum["masses"][name]
        label = QUARK_MASSES.get(name, name)
        if fit:
            mass, error = fit["mean"], fit["error"] or 0
            ends = [fit["range"][0] - 0.3, fit["range"][1] + 0.3]
            axes.plot(ends, [mass, mass], color=COLOURS[name], linewidth=1)
            axes.fill_between(ends, mass - error, mass + error, color=COLOURS[name], alpha=0.25, linewidth=0)
            decimals = max(1 - math.floor(math.log10(error)), 0) if error else 0
            label += f"  {mass:.{decimals}f} ± {error:.{decimals}f}" if error else f"  {mass:.5g}"
            in_view += [mass - 3 * error, mass + 3 * error]
        # Neighbouring masses are drawn a little apart, so that their error bars do not hide each other.
        draw_points(axes, name, lists, label, 0.12 * (place % 2))
        # Contact terms near the source, and noise far from it, must not set the scale.
        for mean, spread in list(zip(lists["mean"], lists["error"], strict=True))[2:]:
            if mean is not None and (spread or 0) < 0.2 * abs(mean):
                in_view += [mean - (spread or 0), mean + (spread or 0)]
    if in_view and (height := max(in_view) - min(in_view)) > 0:
        axes.set_ylim(min(in_view) - 0.1 * height, max(in_view) + 0.35 * height)
    axes.legend(fontsize=8, framealpha=1, loc="upper right", ncols=2 if len(names) > 2 else 1)


def spectrum_figure(spectrum: dict[str, Any]) -> Figure:
    hadrons = [name for name in COLOURS if name in spectrum["masses"] and name not in QUARK_MASSES]
    quarks = [name for name in QUARK_MASSES if name in spectrum["masses"]]
    figure = Figure(figsize=(9 + 3.5 * len(quarks), 4.8), layout="constrained")
    grid = figure.add_gridspec(1, 2 + len(quarks), width_ratios=[3, 4] + [3] * len(quarks))
    decay, masses, *others = (figure.add_subplot(grid[i]) for i in range(grid.ncols))
    for name in hadrons:
        draw_points(decay, name, spectrum["correlators"][name], name)
    decay.set_yscale("log", nonpositive="mask")
    decay.set_ylabel("correlator")
    decay.legend(fontsize=8)
    draw_masses(masses, spectrum, hadrons)
    masses.set_ylabel("effective mass from t and t + 1, in lattice units")
    for axes, name in zip(others, quarks, strict=True):
        draw_masses(axes, spectrum, [name])
        axes.set_ylabel(f"{QUARK_MASSES[name]}, in lattice units")
    count = len(spectrum["averaged"])
    title = (
        f"{count} configuration{'s' * (count > 1)} of {'x'.join(map(str, spectrum['dims']))}: {spectrum['settings']}"
    )
    if any(fit and fit["error"] and fit["tau"] is None for fit in spectrum["masses"].values()):
        title += ". The chain is too short to show its autocorrelation, so errors are lower bounds."
    figure.suptitle(textwrap.fill(title, 130), fontsize=9, parse_math=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="a log or a spectrum, or - for standard input")
    parser.add_argument("out", type=pathlib.Path, help="a picture, whose extension gives its format")
    parser.add_argument("--columns", help="some columns of a log, with commas between")
    parser.add_argument("--discard", type=int, default=0, help="the updates at the start of a log to leave out")
    parser.add_argument("--check", action="store_true", help="only check that such a picture can be drawn")
    args = parser.parse_args()

    formats = FigureCanvasBase.get_supported_filetypes()
    if args.out.suffix[1:].lower() not in formats:
        raise SystemExit(f"{args.out}: a picture's extension must be one of {', '.join(formats)}")
    if args.check:
        return
    try:
        text = (sys.stdin.buffer.read() if args.input == "-" else pathlib.Path(args.input).read_bytes()).decode(
            "utf-8-sig"
        )
        if not text.lstrip().startswith("{"):
            figure = history_figure(text, args.columns, args.discard)
        elif args.columns or args.discard:
            raise ValueError("--columns and --discard are for a log, and this is not one")
        else:
            try:
                figure = spectrum_figure(json.loads(text))
            except (KeyError, TypeError) as error:
                raise ValueError(f"this is JSON, but not as quarkline spectrum writes it ({error!r})") from None
        figure.savefig(args.out)
    except KeyError as missing:
        raise SystemExit(f"{args.input} has no column {missing}") from None
    except (OSError, ValueError, csv.Error) as error:
        raise SystemExit(f"{args.input}: {error}") from None


if __name__ == "__main__":
    main()
