"""quarkline measure on many files."""

import shutil
import unittest

import numpy
from command import InFolder, assert_close, run


def scale_t0(times, energies):
    return numpy.interp(0.3, times**2 * energies, times)


class Measure(InFolder):
    def test_t0_is_that_of_the_mean_curve_with_the_error_of_a_jackknife(self):
        self.result("generate --lattice 6x6x6x6 --beta 5.4 --updates 12 --save-every 2 --out a.ildg")
        names = [f"a.{n}.ildg" for n in (4, 6, 8, 10, 12)]
        alone = {name: self.result(f"measure {name}") for name in names}
        # The file whose flow ends first comes first, and has to be flowed again.
        names.sort(key=lambda name: alone[name]["flow_time"])
        found = self.result(f"measure {' '.join(names)}")
        assert found["flow_time"] > alone[names[0]]["flow_time"]
        assert [one["file"] for one in found["configurations"]] == names
        assert [one["t0"] for one in found["configurations"]] == [alone[name]["t0"] for name in names]

        times = numpy.array([point["time"] for point in found["flow"]])
        curves = numpy.array([[p["energy"] for p in one["flow"][: len(times)]] for one in found["configurations"]])
        left_out = [scale_t0(times, numpy.delete(curves, i, 0).mean(0)) for i in range(5)]
        assert_close(
            [found["t0"], found["t0_error"]], [scale_t0(times, curves.mean(0)), 2 * numpy.std(left_out)], 1e-10
        )
        assert 0 < found["w0_error"] < 0.1 * found["w0"]
        assert found["averages"]["t0"]["tau"] is None
        assert_close([found["plaquette"]], [numpy.mean([one["plaquette"] for one in alone.values()])], 1e-14)

    def test_the_chain_follows_the_numbers_in_the_names_and_holds_no_links_twice(self):
        self.result("generate --lattice 2x2x2x2 --beta 6 --updates 60 --save-every 1 --log log --out a.ildg")
        in_order = [f"a.{n}.ildg" for n in range(1, 61)]
        given = [*sorted(in_order), "a.ildg", "./a.7.ildg"]
        words = f"measure {' '.join(given)} --flow-time 0"
        found = self.result(words)
        assert [one["file"] for one in found["configurations"]] == given
        assert found["averaged"] == in_order
        assert self.result(f"{words} --order given")["averaged"] == sorted(in_order)
        logged = self.result("measure log --discard 0")["averages"]["plaquette"]
        assert_close(list(found["averages"]["plaquette"].values()), list(logged.values()), 1e-9)
        assert found["t0"] is None
        shown = run(words, prefix=self.there)
        assert "configurations  60" in shown.stdout
        assert "62 of 62: ./a.7.ildg" in shown.stderr
        assert "a.ildg has the same links as a.60.ildg" in shown.stderr

        shutil.move(self.folder / "a.5.ildg", self.folder / "b.5.ildg")
        streams = self.result("measure b.5.ildg a.10.ildg a.2.ildg --flow-time 0")
        assert streams["averaged"] == ["b.5.ildg", "a.2.ildg", "a.10.ildg"]

    def test_files_that_are_no_ensemble_are_refused(self):
        self.result("generate --lattice 2x2x2x4 --beta 6 --updates 2 --log log --out a")
        self.result("generate --lattice 2x2x2x4 --beta 6 --updates 2 --time-boundary open --out open")
        self.result("generate --lattice 2x2x2x2 --beta 6 --updates 2 --out short")
        refused = run("measure a a short", prefix=self.there)
        assert refused.stderr.startswith("quarkline: short: its lattice is 2x2x2x2, but that of a is 2x2x2x4")
        assert "one boundary" in self.error("measure a open")
        assert "missing" in self.error("measure a missing")
        assert "must be the only file" in self.error("measure a log")


if __name__ == "__main__":
    unittest.main()
