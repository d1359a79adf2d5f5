"""What keeps a Markov chain of quarkline generate right, and its files whole."""

import shlex
import subprocess
import time
import unittest

from command import COMMAND, InFolder, assert_close, result, run

TINY = "generate --lattice 2x2x2x4 --threads 1 --beta 5.5"
HMC = "--algorithm hmc --integrator leapfrog --steps 5"


class Chains(InFolder):
    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_a_chain_that_does_not_move_stops_and_can_go_on_with_more_steps(self):
        words = "generate --lattice 4x4x4x4 --algorithm hmc --beta 6 --checkpoint state --log log"
        message = self.error(f"{words} --steps 1 --updates 100")
        assert "does not move" in message
        assert "more steps" in message
        assert "accepted none" in self.error("measure log")
        assert "does not move" in self.error(
            "generate --lattice 4x4x4x4 --algorithm hmc --beta 6 --steps 1 --updates 15"
        )
        moved = self.result(f"{words} --steps 60 --updates 30")
        assert len(set(moved["plaquettes"][20:])) > 1
        assert moved["discarded"] >= 20

    def test_a_short_run_prints_no_error(self):
        words = f"{TINY} --updates 5"
        assert result(words)["averages"]["plaquette"]["error"] is None
        assert [line.split()[2:] for line in run(words).stdout.splitlines() if "rectangle" in line] == [["-"] * 3]
        assert result(f"{TINY} --updates 200")["averages"]["plaquette"]["error"] > 0

    def test_a_checkpoint_holds_how_its_chain_began(self):
        self.result(f"{TINY} --updates 20 --out a")
        self.result(f"{TINY} --updates 21 --out b")
        words = f"generate --threads 1 --beta 5.5 {HMC}"
        unbroken = self.result(f"{words} --gauge a --updates 12")["plaquettes"]
        assert len(set(unbroken[2:10])) < 8, "the Metropolis test must reject some of these"
        self.result(f"{words} --gauge a --updates 2 --checkpoint state")
        resume = f"{words} --updates 12 --checkpoint state"
        for flags in ("--gauge b", "--start unit", "--start random"):
            assert "began with other links" in self.error(f"{resume} {flags}")
        assert "thermalise=0 where this one has thermalise=5" in self.error(f"{resume} --thermalise 5")
        assert self.result(f"{resume} --lattice 2x2x2x4")["plaquettes"] == unbroken
        self.result(f"{TINY} --updates 1 --checkpoint unit")
        assert "began with other links" in self.error(f"{TINY} --start random --checkpoint unit")

    def test_measure_leaves_out_forced_trajectories(self):
        made = self.result(f"{TINY} {HMC} --thermalise 25 --updates 40 --log log")
        for flags in ("", "--discard 3"):
            measured = self.result(f"measure log {flags}")
            assert measured["discarded"] == 25
            assert_close([measured["averages"]["plaquette"]["mean"]], [sum(made["plaquettes"][25:]) / 15], 1e-14)

    def test_a_second_job_on_one_checkpoint_is_refused(self):
        words = f"{TINY} --checkpoint state --log log"
        log = self.folder / "log"
        with subprocess.Popen([*self.there, COMMAND, *shlex.split(f"{words} --updates 1000000000")]) as first:
            try:
                while first.poll() is None and not (log.exists() and log.stat().st_size > 0):
                    time.sleep(0.01)
                assert "in use by another job" in self.error(f"{TINY} --checkpoint state --updates 1000000000")
            finally:
                first.kill()
        updates = log.read_text().count("\n") + 2
        assert self.result(f"{words} --updates {updates}")["updates"] == updates
        assert not list(self.folder.glob("*.lock"))

    def test_a_run_from_a_numbered_file_numbers_on_from_it(self):
        for extension in ("ildg", "milc"):
            series = f"--out l.{extension} --save-every 10 --updates 20"
            self.result(f"{TINY} {series}")
            old = self.contents()
            self.result(f"generate --beta 5.5 --gauge l.20.{extension} {series} --log {extension}.csv")
            new = self.contents()
            assert new.keys() - old.keys() == {f"l.30.{extension}", f"l.40.{extension}", f"{extension}.csv"}
            assert [name for name in old if old[name] != new[name]] == [f"l.{extension}"]
            assert new[f"{extension}.csv"].splitlines()[1].startswith(b"21,")
            assert "already exists" in self.error(f"generate --beta 5.5 --gauge l.10.{extension} {series}")
            assert self.contents() == new
        assert b"<sequence>40</sequence>" in new["l.40.ildg"]
        self.result("generate --beta 5.5 --gauge l.ildg --out m.ildg --save-every 2 --updates 2")
        assert (self.folder / "m.42.ildg").exists()

    def test_a_resumed_run_replaces_its_own_files_and_no_others(self):
        ours = f"{TINY} --checkpoint state"
        self.result(f"{ours} --updates 2 --log log --out a.ildg --save-every 2")
        early = (self.folder / "state").read_bytes()
        self.result(f"{ours} --updates 4 --log log --out a.ildg --save-every 2")
        self.result(f"{TINY} --seed 2 --updates 6 --log theirs --out b.ildg --save-every 6")
        (self.folder / "b.6.ildg").rename(self.folder / "a.6.ildg")
        old = self.contents()
        for flags in ("--log theirs", "--out b.ildg", "--out a.ildg --save-every 2", "--out a.2.ildg"):
            assert "already exists" in self.error(f"{ours} --updates 6 {flags}")
        assert self.contents() == old
        # A checkpoint from a backup is behind the log and the links.
        (self.folder / "state").write_bytes(early)
        assert "would cut it" in self.error(f"{ours} --updates 3 --log log")
        self.result(f"{ours} --updates 4 --log log --out a.ildg --save-every 2")
        assert self.contents()["a.ildg"] == old["a.ildg"]
        self.result(f"{ours} --updates 4 --log theirs --overwrite")
        assert self.contents()["theirs"] == self.contents()["log"]

    def test_the_original_of_a_start_file_is_not_the_runs_own(self):
        self.result(f"{TINY} --updates 3 --out original")
        self.result("convert original copy.milc")
        words = "generate --beta 6 --checkpoint state"
        assert "already exists" in self.error(f"{words} --gauge copy.milc --out original")
        self.result(f"{words} --gauge copy.milc --updates 1")
        assert "already exists" in self.error(f"{words} --out copy.milc")

    def test_each_configuration_gets_its_own_noise_unless_a_seed_is_given(self):
        def source(updates, flags=""):
            solve = f"solve --lattice 4x4x4x4 --beta 5.7 --updates {updates} --action wilson --kappa 0"
            (self.folder / "p.npy").unlink(missing_ok=True)
            self.result(f"{solve} --source noise {flags} --out p.npy")
            return (self.folder / "p.npy").read_bytes()

        assert source(1) == source(1) != source(2)
        assert source(1, "--source-seed 1") == source(2, "--source-seed 1")


if __name__ == "__main__":
    unittest.main()
