"""The command under mpirun, on up to QUARKLINE_MOST_RANKS ranks."""

import os
import pathlib
import tempfile
import unittest

from command import assert_close, error, mpirun, result

MOST = int(os.environ["QUARKLINE_MOST_RANKS"])
SOLVE = "solve --beta 6 --updates 1 --overrelaxation 0 --action clover --kappa 0.09 --csw 1 --twist 0.3,0.7,-0.2,0.1"
TOGETHER = {2: "1,1,2,1", 3: "1,3,1,1", 4: "2,2,1,1", 6: "3,1,1,2", 8: "2,1,2,2", 16: "2,2,2,2"}


class Ranks(unittest.TestCase):
    def test_solve_gives_the_serial_correlator(self):
        for ranks in (n for n in TOGETHER if n <= MOST):
            alone = [[ranks if axis == split else 1 for axis in range(4)] for split in range(4)]
            for turn, grid in enumerate([*alone, [int(n) for n in TOGETHER[ranks].split(",")]]):
                # Many ranks are slow to start, and the tests of the operators split every axis.
                if ranks > 4 and turn not in (ranks % 3, 4) and "QUARKLINE_TEST_ALL" not in os.environ:
                    continue
                # Where it can be, the local extent of a split axis other than x is odd.
                dims = [
                    2 if n == 1 else 2 * n if axis == 0 or n % 2 else n if n > 4 else 3 * n
                    for axis, n in enumerate(grid)
                ]
                words = f"{SOLVE} --lattice {'x'.join(map(str, dims))}"
                serial = result(words)["pion"]
                for transport in ("shared", "messages") if turn == 4 else (("shared", "messages")[turn % 2],):
                    with self.subTest(grid=grid, transport=transport):
                        flags = f"--ranks {','.join(map(str, grid))} --transport {transport}"
                        solved = result(f"{words} {flags}", prefix=mpirun(ranks))
                        assert solved["ranks"] == grid
                        assert_close(solved["pion"], serial, 1e-8)

    def test_a_reproducible_correlator_is_the_serial_one_to_the_bit(self):
        words = f"{SOLVE} --lattice 4x4x6x6 --reproducible on"
        assert result(words, prefix=mpirun(3))["pion"] == result(words)["pion"]

    def test_a_path_may_be_long_or_have_one_character(self):
        with tempfile.TemporaryDirectory() as folder:
            there = ["env", "-C", folder, *mpirun(2)]
            for name in ("a", "b" * 245, "ufs:c"):
                made = result(f"generate --lattice 4x4x4x4 --beta 6 --updates 1 --out {name}", prefix=there)
                assert result(f"inspect {name}", prefix=there)["plaquette"] == made["plaquettes"][0]
            assert len(list(pathlib.Path(folder).iterdir())) == 3

    def test_a_slurm_step_of_one_task_needs_no_mpi(self):
        step = "SLURM_JOBID=7 SLURM_JOB_ID=7 SLURM_STEPID=0 SLURM_STEP_ID=0 SLURM_NODELIST=node SLURM_STEP_NUM_TASKS=1"
        assert result("info", prefix=["env", *step.split()])["ranks"] == 1

    def test_info_shows_every_rank(self):
        info = result("info --threads 1000", prefix=mpirun(2))
        assert [row["rank"] for row in info["placement"]] == [0, 1]
        assert "oversubscribed" in info["warnings"][0]

    def test_an_error_is_printed_once(self):
        assert "no grid of 3 ranks" in error(f"{SOLVE} --lattice 4x4x4x4", prefix=mpirun(3))

    def test_the_suites_cover_their_cases(self):
        rows = result("bench --suite scaling --lattice 4x4x4x6 --seconds 0", prefix=mpirun(3))["results"]
        assert [(row["scaling"], row["ranks"]) for row in rows] == [
            (kind, n) for kind in ("strong", "weak") for n in (1, 2, 3)
        ]
        assert [row["lattice"] for row in rows[2:]] == ["4x4x4x6", "4x4x4x6", "4x4x4x12", "4x4x4x18"]
        rows = result("bench --suite latency --seconds 0", prefix=mpirun(2))["results"]
        assert [row["per_core"] for row in rows[::2]] == ["2x2x2x2", "4x4x4x4", "8x8x4x4"]
        rows = result("bench --suite threading --lattice 4x4x4x4 --seconds 0", prefix=mpirun(2))["results"]
        assert [(row["ranks"], row["threads"]) for row in rows] == [(2, 1), (1, 2), (1, 2)]


if __name__ == "__main__":
    unittest.main()
