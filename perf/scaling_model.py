#!/usr/bin/env python3
"""A scaling model of the 32-bit Wilson Schur operator, as two hops, within BiCGStab, from measured times.

It calibrates on one rank that sends itself its halos, checks the result against two real ranks, and then predicts
a large machine. docs/performance.md has the formula.
"""

import argparse
import dataclasses
import itertools
import json
import math
import shlex
import statistics
import subprocess

Box = tuple[int, ...]

SCHUR_FLOPS = 2688
HALF_SPINOR_BYTES = 48


@dataclasses.dataclass(frozen=True)
class Block:
    """One rank's lattice. x is never split, so lanes cost no boundary sites."""

    extents: Box
    split: tuple[bool, ...]

    @property
    def sites(self) -> float:
        """Of one parity, as are the counts below."""
        return math.prod(self.extents) / 2

    @property
    def face_sites(self) -> float:
        return sum(2 * self.sites / n for n, cut in zip(self.extents, self.split, strict=True) if cut)

    @property
    def interior_sites(self) -> float:
        return math.prod(max(n - 2, 0) if cut else n for n, cut in zip(self.extents, self.split, strict=True)) / 2

    @property
    def boundary_sites(self) -> float:
        return self.sites - self.interior_sites


@dataclasses.dataclass(frozen=True)
class Rates:
    """Microseconds per site and hop, on one core."""

    pack: float
    interior: float
    boundary: float

    def schur_us(self, block: Block, cores: int, transit_us: float) -> float:
        interior = self.interior * block.interior_sites / cores
        surface = (self.pack * block.face_sites + self.boundary * block.boundary_sites) / cores
        return 2 * (surface + max(interior, transit_us))


def measure(command: list[str], lattice: str, ranks: int, *flags: str) -> dict[str, float]:
    words = "bench --suite scaling --kernel schur --precision 32 --fuse off --threads 1 --seconds 0.3 --json"
    rows = json.loads(subprocess.check_output([*command, *words.split(), "--lattice", lattice, *flags]))["results"]
    return dict(next(row for row in rows if row["scaling"] == "strong" and row["ranks"] == ranks))


def calibrate(quarkline: str) -> Rates:
    block = Block((16, 16, 16, 16), (False, False, True, True))
    row = measure([quarkline], "16x16x16x16", 1, "--partition", "0,0,1,1")
    return Rates(
        row["pack_us"] / (2 * block.face_sites),
        row["interior_us"] / (2 * block.interior_sites),
        row["boundary_us"] / (2 * block.boundary_sites),
    )


def best_block(lattice: Box, nodes: int) -> Block:
    powers = [2**k for k in range(nodes.bit_length())]
    blocks = [
        Block(tuple(n // r for n, r in zip(lattice, grid, strict=True)), tuple(r > 1 for r in grid))
        for grid in itertools.product([1], powers, powers, powers)
        if math.prod(grid) == nodes and all(n >= 2 * r for n, r in zip(lattice, grid, strict=True))
    ]
    return min(blocks, key=lambda block: block.face_sites)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quarkline", default="build/quarkline")
    parser.add_argument("--mpirun", default="mpirun -n 2", help="how to start two ranks")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--cores", type=int, default=16, help="per modelled node")
    parser.add_argument("--latency-us", type=float, default=2)
    parser.add_argument("--bandwidth-gbs", type=float, default=12.5, help="out of one modelled node")
    args = parser.parse_args()

    # The two are alternated, because the speed of a shared machine drifts.
    rounds = [
        (calibrate(args.quarkline), measure([*shlex.split(args.mpirun), args.quarkline], "16x16x16x32", 2))
        for _ in range(args.rounds)
    ]
    rates = Rates(*map(statistics.median, zip(*(dataclasses.astuple(one) for one, _ in rounds), strict=True)))
    reduction_us = statistics.median(row["reduction_us"] for _, row in rounds)
    pair = Block((16, 16, 16, 16), (False, False, False, True))
    predicted = 2 * pair.sites * SCHUR_FLOPS / rates.schur_us(pair, 1, 0) / 1e3
    measured = statistics.median(row["gflops"] for _, row in rounds)
    print(f"ns per site: pack {1e3 * rates.pack:.1f}, interior {1e3 * rates.interior:.1f}, ", end="")
    print(f"boundary {1e3 * rates.boundary:.1f}; reduction on two ranks {reduction_us:.1f} us")
    print(f"two ranks on 16x16x16x32: predicted {predicted:.1f} GFLOP/s, measured {measured:.1f}\n")

    print("| Nodes | Block | Interior, us | Transit, us | TFLOP/s | Efficiency |\n|---|---|---|---|---|---|")
    for nodes in (1, 16, 64, 256, 1024, 4096):
        block = best_block((64, 64, 64, 128), nodes)
        transit = args.latency_us + block.face_sites * HALF_SPINOR_BYTES / args.bandwidth_gbs / 1e3 if nodes > 1 else 0
        # BiCGStab makes one reduction per application.
        total = rates.schur_us(block, args.cores, transit) + math.log2(nodes) * (reduction_us + args.latency_us)
        interior = rates.interior * block.interior_sites / args.cores
        ideal = 2 * rates.interior * block.sites / args.cores
        print(
            f"| {nodes} | {'x'.join(map(str, block.extents))} | {interior:.0f} "
            f"| {transit:.0f} | {nodes * block.sites * SCHUR_FLOPS / total / 1e6:.2f} | {ideal / total:.0%} |"
        )


if __name__ == "__main__":
    main()
