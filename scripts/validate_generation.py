#!/usr/bin/env python3
"""Holds long runs of quarkline generate against published results, and against one another.

The runs keep their checkpoints in a folder, so the script goes on where it was stopped.
"""

import argparse
import dataclasses
import json
import math
import pathlib
import subprocess
import sys
from collections.abc import Callable, Iterator

ROOT = pathlib.Path(__file__).resolve().parents[1]


@dataclasses.dataclass(frozen=True)
class Average:
    mean: float
    error: float
    tau: float = 0
    tau_error: float = 0

    def __str__(self) -> str:
        return f"{self.mean:.6g} +- {self.error:.2g}"

    def above(self, other: "Average") -> float:
        """In standard errors."""
        return (self.mean - other.mean) / math.hypot(self.error, other.error)


Averages = dict[str, Average]
Generate = Callable[[str, str], Averages]
Findings = Iterator[tuple[str, bool]]


def agreement(what: str, found: Average, expected: Average) -> tuple[str, bool]:
    distance = found.above(expected)
    return f"{what}: {found} against {expected}, {distance:+.1f} standard errors", abs(distance) <= 3


def exactness(run: Averages) -> tuple[str, bool]:
    return agreement(f"acceptance {run['accepted'].mean:.2f}, exp(-Delta H)", run["exp_minus_delta_h"], Average(1, 0))


def quenched(generate: Generate) -> Findings:
    run = generate("quenched", "--lattice 16x16x16x16 --beta 6 --updates 400")
    yield agreement("plaquette (Boyd et al., hep-lat/9602007)", run["plaquette"], Average(0.593678, 0.000024))


def clover(generate: Generate) -> Findings:
    quarks = "--action clover --kappa 0.138 --csw 1.76 --hasenbusch 0.3 --levels 0,1 --steps 4,1,1"
    run = generate("clover", f"--lattice 4x4x4x4 --threads 1 --beta 5.6 {quarks} --updates 4000")
    yield agreement("plaquette (tmLQCD, sample-hmc-cloverdet)", run["plaquette"], Average(0.5905, 0.0003))
    yield exactness(run)


def twisted(generate: Generate) -> Findings:
    quarks = "--action wilson --kappa 0.177 --mu 0.5 --steps 4,2"
    run = generate("twisted", f"--lattice 4x4x4x4 --threads 1 --beta 6 {quarks} --updates 8000")
    yield agreement("plaquette (tmLQCD, sample-hmc0)", run["plaquette"], Average(0.62450, 0.00005))
    yield exactness(run)


def doublet(generate: Generate) -> Findings:
    # tmLQCD's masses include 2 kappa.
    masses = f"--mu {0.01 / 0.34} --mu-bar {0.1105 / 0.34} --epsilon-bar {0.0935 / 0.34}"
    quarks = f"--action wilson --kappa 0.17 {masses} --hasenbusch 0.4 --steps 5,2 --force-tolerance 1e-6"
    words = "--lattice 4x4x4x4 --threads 1 --gauge-action symanzik --beta 3.3"
    run = generate("doublet", f"{words} {quarks} --updates 1500")
    yield agreement("plaquette (tmLQCD, sample-hmc-ndrat)", run["plaquette"], Average(0.53347, 0.00017))
    yield agreement("rectangle", run["rectangle"], Average(0.30393, 0.00022))
    yield exactness(run)


def odd_twist(generate: Generate) -> Findings:
    masses = f"--mu {0.01 / 0.276} --hasenbusch {0.1 / 0.276} --hasenbusch-sites odd"
    quarks = f"--action clover --kappa 0.138 --csw 1 {masses} --steps 4,2 --force-tolerance 1e-6"
    run = generate("odd-twist", f"--lattice 4x4x4x4 --threads 1 --beta 5.6 {quarks} --updates 4000")
    yield agreement("plaquette (tmLQCD, sample-hmc-tmcloverdetratio)", run["plaquette"], Average(0.57375, 0.00007))
    yield exactness(run)


def transformation(generate: Generate) -> Findings:
    words = "--lattice 6x6x6x6 --threads 1 --beta 5.9 --steps 8 --flow-time 1 --flow-step 0.1"
    runs = {
        algorithm: generate(algorithm, f"{words} --algorithm {algorithm} --updates {updates}")
        for algorithm, updates in (("hmc", 16000), ("fthmc", 8000))
    }
    for algorithm, run in runs.items():
        energy = run["flowed_energy"]
        cost = 2 * energy.tau * run["seconds"].mean
        text, holds = exactness(run)
        yield (
            f"{algorithm}: tau of the flowed energy {energy.tau:.1f} +- {energy.tau_error:.1f}, "
            f"or {cost:.2f} s for an independent value; {text}",
            holds,
        )
    for name in ("plaquette", "flowed_energy"):
        yield agreement(f"{name}, fthmc against hmc", runs["fthmc"][name], runs["hmc"][name])


def deconfinement(generate: Generate) -> Findings:
    last = Average(0, 0)
    for beta in (5.6, 5.66, 5.72, 5.8):
        loop = generate(f"polyakov-{beta}", f"--lattice 12x12x12x4 --beta {beta} --updates 500")["polyakov_modulus"]
        yield f"|Polyakov loop| at beta = {beta}: {loop}", loop.above(last) > (3 if beta > 5.69 else -3)
        last = loop


def domain_wall(generate: Generate) -> Findings:
    quarks = "--action mobius --b 1 --c 0 --m5 1.8 --ls 8 --mass 0.04 --hasenbusch 0.3 --steps 5,3 --noise-vectors 1"
    run = generate("vranas", f"--lattice 4x4x4x4 --gauge-action iwasaki --beta 2.1 {quarks} --updates 400")
    text, holds = exactness(run)
    yield f"plaquette {run['plaquette']}, condensate {run['condensate']}; {text}", holds


CHECKS = {
    check.__name__: check
    for check in (quenched, clover, twisted, doublet, odd_twist, transformation, deconfinement, domain_wall)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--command", default=ROOT / "build/quarkline")
    parser.add_argument("--folder", type=pathlib.Path, default=ROOT / "build/validation")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    def generate(name: str, flags: str) -> Averages:
        print(f"  quarkline generate {flags}", flush=True)
        files = ["--log", args.folder / f"{name}.csv", "--checkpoint", args.folder / f"{name}.state"]
        words = [args.command, "generate", *flags.split(), *files, "--checkpoint-every", "50", "--json"]
        averages = json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)["averages"]
        return {quantity: Average(**numbers) for quantity, numbers in averages.items()}

    failures = 0
    for name in args.only:
        print(name)
        for text, holds in CHECKS[name](generate):
            print(f"  {'ok' if holds else 'FAILED'}: {text}", flush=True)
            failures += not holds
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
