"""What the Python package adds to a solve on 8^4. Run it where the package can be imported.

The same solve is timed through Solver.solve, which checks its arrays and allocates the solution, and as a bare call of
ql_solve on arrays that exist already. The two take turns, and the result is their median difference.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import quarkline as ql
from quarkline._library import core


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kappa", type=float, default=0.13)
    parser.add_argument("--repeats", type=int, default=300)
    args = parser.parse_args()

    gauge = ql.Gauge(ql.Lattice((8, 8, 8, 8)))
    gauge.heatbath(beta=6, updates=20)
    op = ql.Operator(gauge, action="clover", kappa=args.kappa, csw=1.769)
    # Left to choose, the solver might turn to multigrid after many solves.
    solver = ql.Solver(op, method="bicgstab", tolerance=1e-10)
    (b,) = ql.noise(op, seed=1)
    x = solver.solve(b)

    def bare() -> None:
        core.ql_solve(solver._handle, None, 1, target, source)

    target, source = x.ctypes.data, b.ctypes.data
    pairs = [(seconds(bare), seconds(lambda: solver.solve(b))) for _ in range(args.repeats)]
    in_c = statistics.median(first for first, _ in pairs)
    in_python = in_c + statistics.median(second - first for first, second in pairs)
    print(f"ql_solve      {1e3 * in_c:8.3f} ms, {solver.report().iterations} iterations on {gauge.lattice.backend}")
    print(f"Solver.solve  {1e3 * in_python:8.3f} ms")
    print(f"Python adds   {1e3 * (in_python - in_c):8.3f} ms, or {100 * (in_python / in_c - 1):.2f}%")


if __name__ == "__main__":
    main()
