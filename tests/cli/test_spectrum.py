"""quarkline spectrum. The contractions are checked against sums over the propagators of quarkline solve."""

import importlib.util
import itertools
import json
import os
import pathlib
import shutil
import subprocess
import sys
import unittest

import numpy
from command import COMMAND, InFolder, assert_close, mpirun, result, run

PLOT_SCRIPT = pathlib.Path(__file__).resolve().parents[2] / "scripts/plot_history.py"
CLOVER = "--action clover --kappa 0.12 --csw 1.2 --tolerance 1e-13"
HEAVY = "--action wilson --kappa 0.1"
GAUSSIAN = "--source gaussian --source-width 1 --source-steps 3"
LISTS = ("pion", "rho", "a4_p", "nucleon", "delta")

ONE = numpy.eye(4)
SIGMA = numpy.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])
GX, GY, GZ = (numpy.kron(sign * SIGMA[1], sigma) for sign, sigma in zip((-1, 1, -1), SIGMA, strict=True))
GT = numpy.kron(SIGMA[0], numpy.eye(2))
G5 = GX @ GY @ GZ @ GT


def baryon(s, diquark, terms):
    """Wick's theorem for eps_abc (q_a^T diquark q_b) q_c. Each term names the source that each sink is joined to."""
    projector = (ONE + GT) @ (ONE - 1j * GX @ GY) / 2
    colours = [(p, round(numpy.linalg.det(numpy.eye(3)[list(p)]))) for p in itertools.permutations(range(3))]
    total = 0
    for (sinks, sink_sign), (sources, source_sign), (joined, weight) in itertools.product(colours, colours, terms):
        quarks = [s[:, :, :, sinks[n], :, sources[joined[n]]] for n in range(3)]
        i, j, k = ("def"[n] for n in joined)
        words = f"txa{i},txb{j},txc{k},ab,de,fc->t"
        total += sink_sign * source_sign * weight * numpy.einsum(words, *quarks, diquark, diquark, projector)
    return total


def contracted(s):
    """The correlators of s[t, site, spin, colour, source spin, source colour]."""

    def meson(sink, source):
        return numpy.einsum("txaidj,ab,txbicj,cd->t", s.conj(), G5 @ sink, s, source @ G5)

    lowering = GY @ GT @ (GY + 1j * GX) / 2
    return {
        "pion": meson(G5, G5),
        "rho": sum(meson(g, g) for g in (GX, GY, GZ)) / 3,
        "a4_p": meson(GT @ G5, G5),
        "nucleon": baryon(s, GX @ GZ, [((0, 1, 2), 1), ((0, 2, 1), -1)]),
        "delta": baryon(s, lowering, [((0, 1, 2), 3), ((0, 2, 1), -6)]),
    }


class Spectrum(InFolder):
    def generate(self, count, flags="--lattice 2x2x2x8"):
        self.result(f"generate {flags} --beta 6 --updates {2 * count} --save-every 2 --out a.ildg")
        return [f"a.{2 * n + 2}.ildg" for n in range(count)]

    def correlators(self, words):
        return self.result(f"spectrum {words}")["configurations"][0]

    def shown(self, words):
        done = run(f"spectrum {words}", prefix=self.there)
        assert done.returncode == 0, done.stderr
        return done

    def propagator(self, flags):
        extent = self.result(f"solve --gauge a.ildg {flags} --out s.npy --overwrite")["dims"][3]
        return numpy.load(self.folder / "s.npy").reshape(4, 3, extent, -1, 4, 3).transpose(2, 3, 4, 5, 0, 1)

    def assert_contracts(self, found, s):
        expected = contracted(s)
        for name in LISTS:
            scale = abs(expected["pion" if name == "a4_p" else name])
            assert (abs(found[name] - expected[name].real) <= 1e-10 * scale).all(), (name, found[name], expected[name])

    def test_the_correlators_are_the_contractions_of_the_propagator_continued_across_the_boundary(self):
        self.generate(1, "--lattice 2x2x2x6")
        for flags, phase in {
            CLOVER: -1,
            f"{CLOVER} {GAUSSIAN} --boundary 1,1,1,1": 1,
            f"{CLOVER} --source wall --twist 0,0,0,0.2": -numpy.exp(0.2j * numpy.pi),
            "--action mobius --mass 0.1 --m5 1.8 --b 1.5 --c 0.5 --ls 4 --tolerance 1e-13": -1,
        }.items():
            with self.subTest(flags=flags):
                flags = f"{flags} --source-position 1,0,1,4"
                s = self.propagator(flags)
                self.assert_contracts(self.correlators(f"a.ildg {flags}"), numpy.concatenate([s[4:], phase * s[:4]]))

    def test_free_correlators_do_not_depend_on_where_the_source_is(self):
        self.result("generate --lattice 4x2x2x6 --beta 6 --updates 0 --out a.ildg")
        first, moved = (self.correlators(f"a.ildg {CLOVER} --source-position {at}") for at in ("0,0,0,0", "3,1,0,5"))
        for name in ("pion", "rho", "nucleon", "delta"):
            assert min(moved[name][:3]) > 0
            assert_close(moved[name], first[name], 1e-10)

    def test_a_smeared_sink_is_the_smearing_of_the_source_applied_to_the_propagator(self):
        self.result("generate --lattice 4x2x2x4 --beta 6 --updates 0 --out a.ildg")
        s = self.propagator(f"{CLOVER} {GAUSSIAN}").reshape(4, 2, 2, 4, 4, 3, 4, 3)
        for _ in range(3):
            s = s + sum(numpy.roll(s, step, axis) - s for step in (1, -1) for axis in (1, 2, 3)) / 12
        found = self.result(f"spectrum a.ildg {CLOVER} {GAUSSIAN} --sink gaussian")
        expected = contracted(s.reshape(4, -1, 4, 3, 4, 3))
        for name in ("pion", "rho", "nucleon", "delta"):
            assert_close(found["configurations"][0][name], expected[name].real, 1e-10)
        assert "pcac" not in found["masses"]

    def test_between_open_boundaries_the_masses_are_logarithms_up_to_the_last_quarks(self):
        self.generate(1, "--lattice 2x2x2x8 --time-boundary open")
        assert self.result(f"spectrum a.ildg {HEAVY}")["source_time"] == 1
        flags = f"{CLOVER} --source-position 0,0,0,2"
        found = self.result(f"spectrum a.ildg {flags}")
        self.assert_contracts(found["configurations"][0], numpy.roll(self.propagator(flags), -2, 0))
        for name in ("pion", "nucleon"):
            rates = -numpy.diff(numpy.log(found["configurations"][0][name][:5]))
            assert_close(found["effective_masses"][name]["mean"], rates, 1e-12)

    def test_the_pcac_mass_of_light_free_quarks_is_their_bare_mass(self):
        self.result("generate --lattice 2x2x2x16 --beta 6 --updates 0 --out a.ildg")
        found = self.result("spectrum a.ildg --action wilson --mass 0.02 --source wall --fit-range 3,6")
        assert_close([found["masses"]["pcac"]["mean"]], [0.02], 0.02)
        assert found["masses"]["pcac"]["error"] is None

    def test_each_action_gets_only_the_masses_that_its_correlators_determine(self):
        self.generate(1)
        hadrons = ["pion", "rho", "nucleon", "delta"]
        for flags, masses in {
            "--action brillouin --mass 1": [*hadrons, "pcac"],
            "--action mobius --mass 0.3 --m5 1.8 --b 1 --c 0 --ls 2": [*hadrons, "pcac", "residual"],
            f"{HEAVY} --mu 0.1": ["pion", "pcac"],
            f"{HEAVY} --source noise": ["pion", "rho", "pcac"],
            f"{HEAVY} --boundary -1,1,1,-1": ["pion", "rho", "pcac"],
            "--action hisq --mass 0.3": ["pion"],
        }.items():
            with self.subTest(flags=flags):
                found, solved = self.result(f"spectrum a.ildg {flags}"), self.result(f"solve --gauge a.ildg {flags}")
                assert list(found["masses"]) == masses
                assert_close(found["configurations"][0]["pion"], solved["pion"], 1e-12)
                assert found["configurations"][0].get("midpoint") == solved.get("midpoint")

    def test_the_fits_are_those_of_the_mean_correlators_with_the_errors_of_a_jackknife(self):
        names = self.generate(6)
        words = f"{' '.join(names)} {names[0]} {HEAVY} --fit-range 1,2 --fit-pcac 2,2 --ca -0.1 --checkpoint kept"
        found = self.result(f"spectrum {words}")
        assert [one["file"] for one in found["configurations"]] == [*names, names[0]]
        data = numpy.array([[one[name] for name in LISTS] for one in found["configurations"][:6]])

        def masses(lists):
            p, _, a, nucleon, _ = lists
            p, a = p[1:4] + p[:4:-1], a[1:4] - a[:4:-1]
            pcac = ((a[2] - a[0]) / 2 - 0.1 * (p[2] - 2 * p[1] + p[0])) / (2 * p[1])
            return numpy.array([*-numpy.diff(numpy.log(nucleon[1:4])), pcac])

        means = masses(data.mean(0))
        left_out = numpy.array([masses(numpy.delete(data, i, 0).mean(0)) for i in range(6)])
        weights = left_out[:, :2].var(0) ** -1
        for name, mix in {"nucleon": [*weights / weights.sum(), 0], "pcac": [0, 0, 1]}.items():
            fit = found["masses"][name]
            assert_close([fit["mean"], fit["error"]], [means @ mix, 5**0.5 * (left_out @ mix).std()], 1e-9)
        shown = self.shown(words)
        assert "only a lower bound" in shown.stderr
        (printed,) = (line.split()[1] for line in shown.stdout.splitlines() if line.lstrip().startswith("pcac"))
        value, digits = printed.rstrip(")").split("(")
        last_digit = 10.0 ** -len(value.split(".")[1])
        assert abs(float(value) - fit["mean"]) <= last_digit / 2
        assert int(digits) >= 10
        assert abs(int(digits) * last_digit - fit["error"]) <= last_digit / 2

    def test_a_killed_job_goes_on_with_the_results_that_it_has_kept(self):
        names = self.generate(12)
        words = f"spectrum {' '.join(names)} {CLOVER}"
        with subprocess.Popen(
            [COMMAND, *words.split(), "--checkpoint", "kept"], cwd=self.folder, stderr=subprocess.PIPE, text=True
        ) as job:
            assert job.stderr.readline().startswith("1 of 12: a.2.ildg")
            job.kill()
        # With no iterations allowed, only a kept result can be given.
        self.result(f"spectrum {names[0]} {CLOVER} --checkpoint kept --max-iterations 0")
        assert self.result(f"{words} --checkpoint kept") == self.result(words)
        assert len(list((self.folder / "kept").glob("*.json"))) == 12

    def test_a_kept_result_serves_only_the_same_links_and_physics(self):
        self.generate(2)
        self.result("convert a.2.ildg single.ildg --precision 32")
        shutil.copy(self.folder / "a.2.ildg", self.folder / "renamed")
        flags = f"{HEAVY} {GAUSSIAN} --checkpoint kept"
        first = self.correlators(f"a.2.ildg {flags}")
        flags += " --max-iterations 0"
        assert self.correlators(f"renamed {flags} --kappa 1e-1 --method cg --ca 1") == first | {"file": "renamed"}
        others = ("--kappa 0.11", "--source-steps 4", "--sink gaussian", "--tolerance 1e-12", "--reunitarise on")
        for words in ("a.4.ildg", "single.ildg", *(f"a.2.ildg {other}" for other in others)):
            name, *other = words.split()
            assert run(f"spectrum {name} {flags} {' '.join(other)}", prefix=self.there).returncode == 2, words

        (kept,) = (self.folder / "kept").iterdir()
        record = json.loads(kept.read_text())
        record["result"]["pion"][1] *= 2
        for text in (json.dumps(record), "my notes"):
            kept.write_text(text)
            assert "is damaged" in self.error(f"spectrum a.2.ildg {flags}")
            assert kept.read_text() == text

    def test_bad_flags_are_refused_before_any_solve(self):
        self.generate(1)
        (self.folder / "mine.svg").write_text("mine")
        for flags, cause in {
            "--action doublet --kappa 0.1 --mu-bar 0.1 --epsilon-bar 0.05": "mixes its two flavours",
            "--action laplacian --mass 1": "has no hadrons",
            f"{HEAVY} --sink gaussian": "needs --source gaussian",
            f"{HEAVY} --fit-range 3": "the first and the last t",
            f"{HEAVY} --fit-rho 3,2": "the first and the last t",
            f"{HEAVY} --fit-delta 2,4": "only below t=4",
            f"{HEAVY} --mu 0.1 --fit-nucleon 1,2": "only these masses: pion, pcac",
            f"{HEAVY} --source-position 0,0,0,8": "outside the lattice",
            f"{HEAVY} --checkpoint a.2.ildg": "cannot be made a folder",
            f"{HEAVY} --plot mine.svg": "already exists",
            f"{HEAVY} --plot a.ildg --overwrite": "the same file",
        }.items():
            with self.subTest(flags=flags):
                assert cause in self.error(f"spectrum a.ildg {flags} --max-iterations 0")

    @unittest.skipUnless("QUARKLINE_MPIRUN" in os.environ, "the build has no MPI")
    def test_ranks_and_back_ends_give_the_same_correlators_and_share_their_results(self):
        self.generate(1, "--lattice 4x2x2x6")
        words = f"spectrum a.ildg {CLOVER} {GAUSSIAN} --sink gaussian --source-position 3,0,0,4"
        split = result(f"{words} --ranks 2,1,1,2 --checkpoint kept", prefix=[*self.there, *mpirun(4)])
        assert self.result(f"{words} --checkpoint kept --max-iterations 0") == split
        serial = self.result(f"{words} --backend scalar")
        for name in LISTS:
            assert_close(split["configurations"][0][name], serial["configurations"][0][name], 1e-9)

    def with_plot_script(self, line):
        script = self.folder / "quarkline-plot"
        script.write_text(f"#!/bin/sh\n{line}\n")
        script.chmod(0o755)
        # The command prefers the script in its own folder.
        return shutil.copy(COMMAND, self.folder)

    def test_the_plot_script_gets_the_result_and_its_failure_loses_no_numbers(self):
        self.generate(1)

        def plotted(line):
            words = [self.with_plot_script(line), *f"spectrum a.ildg {HEAVY} --json --plot".split(), "$x y.svg"]
            return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)

        early = plotted("exit 1")
        assert (early.returncode, early.stdout) == (5, "")
        late = plotted('test "$1" = --check')
        assert "cannot draw" in late.stderr
        assert plotted('test "$1" = --check || cat > "$3"').stdout == late.stdout
        assert json.loads((self.folder / "$x y.svg").read_text()) == json.loads(late.stdout)

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "Matplotlib is missing")
    def test_the_picture_names_each_fitted_mass(self):
        names = self.generate(3)
        command = self.with_plot_script(f'exec "{sys.executable}" "{PLOT_SCRIPT}" "$@"')
        for files in (names, names[:1]):
            words = f"spectrum {' '.join(files)} {HEAVY} --fit-range 1,2 --json --plot out.svg --overwrite".split()
            found = json.loads(
                subprocess.run([command, *words], cwd=self.folder, capture_output=True, check=True).stdout
            )
            picture = (self.folder / "out.svg").read_text()
            for name in ("pion", "rho", "nucleon", "delta"):
                assert_close([float(picture.split(f"{name}  ")[1].split()[0])], [found["masses"][name]["mean"]], 0.05)


if __name__ == "__main__":
    unittest.main()
