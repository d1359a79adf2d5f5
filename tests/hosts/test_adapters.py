"""The adapters, each driven by a stand-in for its application. A stand-in tests the results itself."""

import os
import pathlib
import re
import subprocess
import unittest

from command import mpirun

STAND_INS = pathlib.Path(os.environ["QUARKLINE_BUILD"]) / "tests/hosts"
LAUNCHERS = [[], mpirun(2)] if "QUARKLINE_MPIRUN" in os.environ else [[]]


def run(adapter, kind, launcher=(), **variables):
    words = [*launcher, STAND_INS / f"{adapter}_stand_in", kind]
    environment = {**os.environ, "OMP_NUM_THREADS": "1", **variables}
    return subprocess.run(words, capture_output=True, text=True, timeout=300, check=False, env=environment)


class Adapters(unittest.TestCase):
    def test_each_gives_the_results_of_its_application_on_one_rank_and_on_two(self):
        for adapter, kind, last in (
            ("milc", "plain", "reversal"),
            ("tmlqcd", "plain", "propagator"),
            ("openqcd", "plain", "subspace"),
            ("openqcd", "open", "subspace"),
        ):
            for launcher in LAUNCHERS:
                with self.subTest(adapter=adapter, kind=kind, launcher=launcher):
                    done = run(adapter, kind, launcher)
                    assert done.returncode == 0, done.stdout + done.stderr
                    assert last in done.stdout
                    assert "quarkline" not in done.stderr

    def test_each_stops_if_its_application_has_another_operator(self):
        for adapter, routine in (("milc", "dslash_fn_field"), ("tmlqcd", "Qsw_pm_psi"), ("openqcd", "Dw_dble")):
            done = run(adapter, "mismatch", LAUNCHERS[-1])
            assert done.returncode != 0
            assert f"quarkline: our operator is not the application's {routine}" in done.stderr
            assert done.stdout == ""

    def test_tmlqcd_is_stopped_if_it_has_another_clover_force(self):
        done = run("tmlqcd", "other leaves", LAUNCHERS[-1])
        assert done.returncode != 0
        assert "quarkline: our clover force is not the application's sw_all" in done.stderr

    def test_the_shares_of_the_time_are_printed_once_and_add_up(self):
        report = run("milc", "plain", LAUNCHERS[-1], QUARKLINE_PROFILE="on").stderr
        assert report.count("quark force") == 1
        assert abs(sum(float(share) for share in re.findall(r"([\d.]+)%", report)) - 100) < 1

    def test_each_takes_the_back_end_that_the_environment_names(self):
        for adapter in ("milc", "tmlqcd", "openqcd"):
            done = run(adapter, "plain", QUARKLINE_OPTIONS="backend=hip", HIP_VISIBLE_DEVICES="-1")
            assert done.returncode != 0
            assert "backend=hip" in done.stderr

    def test_a_wrong_solver_option_in_the_environment_is_named(self):
        done = run("openqcd", "plain", QUARKLINE_SOLVER="metod=cg")
        assert done.returncode != 0
        assert "'metod'" in done.stderr


if __name__ == "__main__":
    unittest.main()
