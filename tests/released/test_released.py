"""The files that release 0.1.0 stored. The test of the installation runs that release's examples."""

import csv
import pathlib
import shutil
import tempfile
import unittest

from command import assert_close, error, result, run

RELEASED = pathlib.Path(__file__).parent / "0.1.0"
MULTIGRID = "solve --gauge links.ildg --method multigrid"


class Released(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        shutil.copytree(RELEASED, self.folder, dirs_exist_ok=True)
        self.there = ["env", "-C", folder.name]

    def result(self, words):
        return result(words, prefix=self.there)

    def test_each_checkpoint_keeps_its_updates_and_goes_on_as_an_unbroken_run(self):
        for name in ("heatbath", "hmc", "fthmc"):
            with self.subTest(name):
                log = self.folder / f"{name}.csv"
                old = log.read_text()
                assert self.result(f"measure {name}.csv")["updates"] == 4
                words = f"generate --config {name}.ini"
                files = f"--checkpoint {name}.state --log {name}.csv"
                assert self.result(f"{words} {files} --updates 6")["updates"] == 6
                resumed = self.result(f"{words} {files} --updates 7")["plaquettes"]
                assert log.read_text().startswith(old)
                assert [float(row["plaquette"]) for row in csv.DictReader(log.read_text().splitlines())] == resumed
                # The solves of the forces have a tolerance of 1e-8, and another back end rounds them otherwise.
                assert_close(resumed, self.result(f"{words} --updates 7")["plaquettes"], 1e-6)

    def test_an_old_checkpoint_does_not_take_another_start_file(self):
        self.result("generate --config heatbath.ini --updates 1 --out other")
        words = "generate --config heatbath.ini --checkpoint heatbath.state --gauge other"
        assert "began with other links" in error(words, prefix=self.there)

    def test_the_links_and_both_set_ups_give_their_pions(self):
        assert self.result("inspect links.ildg")["checksum"] == "verified"
        for flags, pion in (
            ("--action clover --kappa 0.13 --csw 1.769 --mg-block 2,2,2,2 --setup-in clover.setup", 0.500250127),
            ("--action mobius --b 1.5 --c 0.5 --m5 1.8 --ls 2 --mass 0.1 --setup-in mobius.setup", 0.0526815033),
        ):
            assert_close([self.result(f"{MULTIGRID} {flags}")["pion"][2]], [pion], 1e-8)

    def test_the_tuning_file_is_used_on_the_cpu_that_it_names(self):
        tuning = self.folder / "scalar.tuning"
        tuning.write_text(tuning.read_text().replace("AMD EPYC", result("info")["cpu"]))
        words = "inspect links.ildg --backend scalar --tuning scalar.tuning --threads"
        assert run(f"{words} 1", prefix=self.there).stderr == ""
        assert "warning" in run(f"{words} 2", prefix=self.there).stderr


if __name__ == "__main__":
    unittest.main()
