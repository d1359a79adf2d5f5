"""The sample programmes of production ensembles, and doublets in the command."""

import csv
import pathlib
import unittest

from command import InFolder, assert_close

EXAMPLES = pathlib.Path(__file__).resolve().parents[2] / "examples"
TINY = "--lattice 2x2x2x4 --threads 1"


class Programmes(InFolder):
    def rows_of(self, name):
        with (self.folder / name).open() as lines:
            return [{key: row[key] for key in row if "seconds" not in key} for row in csv.DictReader(lines)]

    def test_the_cls_programme_logs_its_weights_and_resumes_with_the_same_bits(self):
        words = f"generate --config {EXAMPLES}/cls.ini --lattice 4x4x4x4 --threads 1 --steps 2,1,1 --length 0.2"
        words += " --thermalise 0"
        self.result(f"{words} --updates 2 --log whole.csv --checkpoint whole.state --out whole.openqcd")
        for updates in (1, 2):
            self.result(f"{words} --updates {updates}")
        rows = self.rows_of("cls.csv")
        assert rows == self.rows_of("whole.csv")
        for row in rows:
            assert abs(float(row["delta_h"])) < 0.1
            assert 0.999 < float(row["weight_light"]) < 1
            assert 0 < abs(float(row["weight_strange"]) - 1) < 0.01
            assert float(row["sign"]) == 1
        weights = [float(row["weight_light"]) * float(row["weight_strange"]) for row in rows]
        weighted = sum(weight * float(row["plaquette"]) for weight, row in zip(weights, rows, strict=True))
        summary = self.result("measure cls.csv --discard 0")
        assert summary["reweighted"]
        assert_close([summary["averages"]["plaquette"]["mean"]], [weighted / sum(weights)], 1e-13)
        assert "regulator" in self.error(f"{words} --updates 3 --regulator 0.002")

    def test_the_etmc_programme_conserves_its_energy(self):
        self.result(f"generate --config {EXAMPLES}/etmc.ini {TINY} --updates 2")
        assert all(abs(float(row["delta_h"])) < 0.1 for row in self.rows_of("etmc.csv"))

    def test_the_hisq_programme_conserves_its_energy_and_resumes_with_the_same_bits(self):
        words = f"generate --config {EXAMPLES}/hisq.ini --lattice 4x4x4x4 --threads 1 --length 0.3 --thermalise 0"
        self.result(f"{words} --updates 2 --log whole.csv --checkpoint whole.state --out whole.milc")
        for updates in (1, 2):
            self.result(f"{words} --updates {updates}")
        rows = self.rows_of("hisq.csv")
        assert rows == self.rows_of("whole.csv")
        assert all(abs(float(row["delta_h"])) < 0.1 for row in rows)
        assert "charm_mass" in self.error(f"{words} --updates 3 --charm-mass 0.6")

    def test_one_tadpole_factor_serves_asqtad_and_its_gauge_action(self):
        links = "--lattice 4x4x4x4 --gauge-action one-loop-symanzik --beta 7 --updates 2"
        solve = "solve --action asqtad --mass 0.2 --u0 0.9"
        self.result(f"generate {links} --u0 0.9 --out a.ildg")
        assert_close(self.result(f"{solve} {links}")["pion"], self.result(f"{solve} --gauge a.ildg")["pion"], 1e-8)

    def test_options_that_do_not_suit_the_quarks_are_refused(self):
        clover = "--action clover --kappa 0.1 --csw 1"
        for words, message in (
            (f"{clover} --mu 0.1 --regulator 0.01", "without a twisted mass"),
            (f"{clover} --regulator 0.1 --hasenbusch 0.05", "must rise from regulator"),
            (f"{clover} --mu-bar 0.1", "epsilon_bar"),
            (f"{clover} --strange-kappa 0.1 --strange-range 0.1,7", "strange_poles"),
            (f"{clover} --strange-kappa 0.1 --strange-range 7 --strange-poles 3", "two rising numbers"),
            (f"{clover} --reweighting-vectors 2", "does nothing without regulator"),
            (f"{clover} --charm-mass 0.5", "without staggered quarks"),
            ("--action hisq --mass 0", "must be positive"),
            ("--action hisq --mass 0.1 --charm-mass 0.5", "strange_mass"),
            (f"{clover} --sign on", "without a single flavour"),
            ("--action doublet --kappa 0.1 --mu-bar 0.1 --epsilon-bar 0.1 --hasenbusch 1", "two light flavours"),
        ):
            assert message in self.error(f"generate {TINY} --beta 5 {words}")

    def test_a_doublet_without_splitting_has_the_pions_of_its_two_flavours(self):
        words = f"solve {TINY} --beta 5.5 --updates 3 --kappa 0.11 --csw 1.2"
        up, down = (self.result(f"{words} --action clover --mu {mu}")["pion"] for mu in (0.3, -0.3))
        both = self.result(f"{words} --action doublet --mu-bar 0.3 --epsilon-bar 0 --out both.npy")["pion"]
        assert_close(both, [a + b for a, b in zip(up, down, strict=True)], 1e-8)
        assert b"(24, 4, 2, 2, 2, 2, 4, 3)" in (self.folder / "both.npy").read_bytes()


if __name__ == "__main__":
    unittest.main()
