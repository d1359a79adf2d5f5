"""quarkline generate and quarkline measure."""

import csv
import pathlib
import random
import shlex
import subprocess
import tempfile
import time
import unittest

from command import COMMAND, assert_close, error, result, run

SMALL = "generate --lattice 2x2x2x4 --threads 1 --beta 5.5"
CLOVER = "--action clover --kappa 0.11 --csw 1.2"
MOBIUS = "--action mobius --ls 2 --m5 1.8 --b 1.5 --c 0.5"


def rows_of(log):
    """Without the times."""
    with log.open() as lines:
        return [{key: row[key] for key in row if "seconds" not in key} for row in csv.DictReader(lines)]


class Generate(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def files(self, name):
        return f"--out {self.folder}/{name}.ildg --log {self.folder}/{name}.csv --checkpoint {self.folder}/{name}.state"

    def test_each_algorithm_writes_the_links_that_it_has_measured(self):
        for algorithm in ("heatbath", "hmc", "fthmc"):
            words = (
                f"--gauge-action iwasaki --beta 2.6 --algorithm {algorithm} --flow-time 0.1 --updates 2 --save-every 1"
            )
            made = result(f"generate --lattice 4x4x4x4 {words} {self.files(algorithm)}")
            assert len(made["plaquettes"]) == 2
            last = rows_of(self.folder / f"{algorithm}.csv")[-1]
            measured = result(f"measure {self.folder}/{algorithm}.ildg --flow-time 0.1")
            shared = [key for key in last if key in measured]
            assert len(shared) == 7
            assert_close([measured[key] for key in shared], [float(last[key]) for key in shared], 1e-12)
            assert result(f"inspect {self.folder}/{algorithm}.1.ildg")["plaquette"] == made["plaquettes"][0]

    def test_a_run_that_is_killed_again_and_again_ends_with_the_same_bits(self):
        moments = random.Random(1)
        for name, words in (
            ("local", f"{SMALL} --updates 150 --checkpoint-every 7"),
            (
                "quarks",
                f"{SMALL} --algorithm fthmc {CLOVER} --strange-kappa 0.1 --steps 3,1 --thermalise 2 --updates 12",
            ),
        ):
            expected = result(f"{words} --save-every 3 {self.files(name)}")
            command = [COMMAND, *shlex.split(f"{words} --save-every 3 {self.files('killed-' + name)}")]
            log = self.folder / f"killed-{name}.csv"
            for fifth in range(5):
                with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                    lines = fifth * len(expected["plaquettes"]) // 5
                    while process.poll() is None and not (log.exists() and log.read_text().count("\n") >= lines):
                        time.sleep(0.001)
                    time.sleep(moments.uniform(0, 0.004))
                    process.kill()
                assert fifth > 0 or process.returncode < 0
            assert result(shlex.join(command[1:]))["plaquettes"] == expected["plaquettes"]
            assert rows_of(log) == rows_of(self.folder / f"{name}.csv")
            for file in self.folder.glob(f"{name}*.ildg"):
                assert file.read_bytes() == (self.folder / f"killed-{file.name}").read_bytes()

    def test_a_failed_solve_stops_the_run_and_leaves_its_checkpoint(self):
        quarks = f"{MOBIUS} --mass 0.1 --strange-mass 0.3 --hasenbusch 0.4"
        words = f"{SMALL} {quarks} --levels 0,1 --steps 2,1,2 --noise-vectors 1"
        result(f"{words} --updates 1 {self.files('run')}")
        before = (self.folder / "run.state").read_bytes()
        assert "update 2: not converged" in error(f"{words} --updates 2 --max-iterations 3 {self.files('run')}")
        assert (self.folder / "run.state").read_bytes() == before
        assert "with mass=0.1 where this one has mass=0.2" in error(f"{words} --mass 0.2 {self.files('run')}")
        resumed = result(f"{words} --updates 2 --beta 55d-1 --seed 1 {self.files('run')}")
        assert resumed["plaquettes"] == result(f"{words} --updates 2")["plaquettes"]
        assert all(float(row["condensate"]) > 0 for row in rows_of(self.folder / "run.csv"))

    def test_a_run_from_a_file_starts_there_with_numbers_of_its_own(self):
        first = result(f"{SMALL} --updates 3 --out {self.folder}/start")["plaquettes"][-1]
        words = f"generate --gauge {self.folder}/start --beta 5.5 --updates 1"
        assert_close(result(f"{words} --algorithm fthmc --length 1e-6")["plaquettes"], [first], 1e-5)
        result(f"{SMALL} --updates 0 --out {self.folder}/unit")
        again = result(f"generate --gauge {self.folder}/unit --beta 5.5 --updates 1")["plaquettes"]
        assert again != result(f"{SMALL} --updates 1")["plaquettes"]

    def test_a_configuration_file_is_read_as_people_type_it(self):
        config = self.folder / "run.conf"
        config.write_text(
            "\ufeff# Vranas's action\r\nLattice = 2x2x2x4   threads=1\r\n\r\nbeta=3 # too strong\r"
            f"Gauge-Action = Iwasaki\r\nalgorithm=hmc steps = 4\r\nupdates=2\r\nout='{self.folder}/a #1.ildg'",
            encoding="utf-8",
        )
        words = f"{SMALL} --gauge-action iwasaki --algorithm hmc --steps 4 --updates 2"
        assert result(f"generate --config {config} --beta 5.5")["plaquettes"] == result(words)["plaquettes"]
        assert (self.folder / "a #1.ildg").exists()
        for text, cause in (
            ("beta=6\nbta=6", "line 2: unknown key 'bta'"),
            ("beta=\nseed=1", "line 1: beta= is not valid"),
            ("beta=6\nbeta=5", "beta is given twice"),
            ("#" * 2**21, "at most"),
        ):
            config.write_text(text)
            assert cause in error(f"generate --config {config}")

    def test_typed_options_keep_their_meaning(self):
        config = self.folder / "run.conf"
        config.write_text(
            f"out_label= gauge_action=iwasaki\nout={self.folder}/run#1.nersc # a comment\nbeta=3#strong b=1"
        )
        words = "generate --lattice 4x4x4x4 --updates 1"
        expected = result(f"{words} --beta 3 --gauge-action iwasaki")["plaquettes"]
        assert result(f"{words} --config {config}")["plaquettes"] == expected
        assert result(f"inspect {self.folder}/run#1.nersc")["format"] == "NERSC"
        swallowed = f"{SMALL} --out {self.folder}/a --out-label --gauge-action=iwasaki"
        assert "--out-label needs a value" in error(swallowed)

    def test_flags_that_would_do_nothing_or_harm_are_refused(self):
        (self.folder / "old").write_text("update\n1\n")
        for flags, cause in (
            (f"--algorithm heatbath {CLOVER}", "without algorithm=hmc"),
            ("--gauge-action dbw2", "at least 4"),
            ("--algorithm hmc --ft-rho 0.1", "without algorithm=fthmc"),
            ("--algorithm fthmc --ft-rho 0.17", "ft_rho=0.17"),
            ("--algorithm hmc --overrelaxation 1", "without algorithm=heatbath"),
            ("--algorithm hmc --steps 4,2", "no force is on level 0"),
            ("--algorithm hmc --hasenbusch 0.1", "without quarks"),
            (f"{CLOVER} --hasenbusch 0.2,0.1", "0.1 follows 0.2"),
            (f"{CLOVER} --hasenbusch 0.2 --levels 0", "2 factors"),
            (f"{CLOVER} --levels 2", "no level 2"),
            (f"{CLOVER} --stout-steps 1 --rho 0.6", "at most 0.5"),
            (f"{MOBIUS} --mass 0.1 --hasenbusch 1", "below 1"),
            (f"{MOBIUS} --strange-mass 0", "between 0 and 1"),
            (f"{MOBIUS} --strange-mass 0.1 --ls 3", "even ls"),
            ("--action brillouin --mass 0.1", "forces are for the actions"),
            ("--save-every 2", "without out"),
            (f"--out {self.folder}/a --checkpoint {self.folder}/./a", "the same file"),
            (f"--log {self.folder}/old", "the log of another run"),
            (f"--checkpoint {self.folder}/old", "not a checkpoint"),
        ):
            with self.subTest(flags):
                assert cause in error(f"{SMALL} {flags}")
        assert (self.folder / "old").read_text() == "update\n1\n"

    def test_measure_averages_a_log_and_gives_a_condensate(self):
        made = result(f"{SMALL} --algorithm hmc --steps 5 --updates 100 {self.files('run')}")
        assert result(f"measure {self.folder}/run.csv")["averages"] == made["averages"]
        late = result(f"measure {self.folder}/run.csv --discard 60")["averages"]["plaquette"]
        assert_close([late["mean"]], [sum(made["plaquettes"][60:]) / 40], 1e-14)
        assert "exp_minus_delta_h" in run(f"measure {self.folder}/run.csv").stdout
        assert "none is left" in error(f"measure {self.folder}/run.csv --discard 100")
        # A heavy quark hardly hops.
        heavy = result(f"measure {self.folder}/run.ildg --action wilson --mass 996")
        assert abs(heavy["condensate"] - 1e-3) < 4 * heavy["condensate_error"] < 1e-6
        assert "polyakov modulus" in run(f"measure {self.folder}/run.ildg").stdout


if __name__ == "__main__":
    unittest.main()
