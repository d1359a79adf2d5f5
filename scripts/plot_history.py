#!/usr/bin/env python3
"""Draws each column of a log of quarkline generate against the number of the update."""

import argparse
import csv
import pathlib

from matplotlib.figure import Figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=pathlib.Path)
    parser.add_argument("out", type=pathlib.Path, help="a picture, whose extension gives its format")
    parser.add_argument("--columns", help="some of them, with commas between")
    parser.add_argument("--discard", type=int, default=0, help="the updates at the start to leave out")
    args = parser.parse_args()

    try:
        with args.log.open(encoding="utf-8-sig", newline="") as lines:
            # A running job may have written half a line.
            rows = [row for row in csv.DictReader(lines, skipinitialspace=True) if all(row.values())][args.discard :]
        if not rows:
            raise ValueError("there is no update to draw")
        names = args.columns.split(",") if args.columns else [name for name in rows[0] if name != "update"]
        figure = Figure(figsize=(9, 0.6 + 1.4 * len(names)), layout="constrained")
        for place, name in enumerate(names):
            axes = figure.add_subplot(len(names), 1, place + 1)
            axes.plot([float(row["update"]) for row in rows], [float(row[name]) for row in rows], linewidth=0.7)
            axes.set_title(name.replace("_", " "), loc="left", fontsize=9, parse_math=False)
        figure.supxlabel("update")
        figure.savefig(args.out)
    except KeyError as missing:
        raise SystemExit(f"{args.log} has no column {missing}") from None
    except (OSError, ValueError, csv.Error) as error:
        raise SystemExit(f"{args.log}: {error}") from None


if __name__ == "__main__":
    main()
