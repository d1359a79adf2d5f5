"""The command on one rank, with no data files."""

import csv
import itertools
import math
import os
import pathlib
import tempfile
import unittest

from command import assert_close, error, result, run

ROOT = pathlib.Path(__file__).parents[2]
SMALL = "solve --lattice 4x4x4x4 --beta 6 --updates 3"


class Command(unittest.TestCase):
    def test_info_names_the_first_usable_back_end(self):
        info = result("info")
        assert info["backend"] == info["backends"][0]
        assert info["backends"][-2:] == ["scalar", "qpx"]
        assert result("info --backend QPX")["backend"] == "qpx"

    def test_threads_come_from_the_flag_then_openmp(self):
        env = ["env", "OMP_NUM_THREADS=3"]
        assert result("info", prefix=env)["threads"] == 3
        crowded = result("info --threads 4000", prefix=env)
        assert crowded["threads"] == 4000
        assert "oversubscribed" in crowded["warnings"][0]

    def test_threads_follow_the_binding(self):
        free = ["env", "-u", "OMP_NUM_THREADS"]
        assert result("info", prefix=[*free, "taskset", "-c", str(min(os.sched_getaffinity(0)))])["threads"] == 1
        assert result("info", prefix=[*free, "OMP_PROC_BIND=true"])["threads"] == result("info", prefix=free)["threads"]

    def test_solve_reports_in_both_forms(self):
        solved = result(f"{SMALL} --action wilson --mass -0.2 --boundary -1,1,1,1 --tolerance 1d-9")
        assert len(solved["pion"]) == len(solved["effective_mass"]) == 4
        assert 1e-12 < solved["residual"] <= 1e-9
        text = run(f"{SMALL} --action wilson --mass -0.2 --boundary -1,1,1,1 --tolerance 1d-9").stdout
        assert f"{solved['pion'][1]:.10e}" in text
        for words in ("effective mass", "iterations", "true residual", "GFLOP/s", solved["backend"]):
            assert words in text

    def test_each_source_gives_its_free_correlator(self):
        # Without hops, the propagator is the source.
        static = f"{SMALL} --action wilson --kappa 0 --source-position 1,2,3,3"
        for words, norm2 in [("", 12), ("--source wall", 12 * 64), ("--source noise --source-seed 5", 12 * 64)]:
            assert_close(result(f"{static} {words}")["pion"], [norm2, 0, 0, 0], 1e-9)
        one_step = "--source gaussian --source-width 0.5 --source-steps 1 --source-ape-steps 1 --source-alpha 0.5"
        assert_close(result(f"{static} {one_step}")["pion"], [12 * (10**2 + 6) / 16**2, 0, 0, 0], 1e-9)

    def test_a_wall_is_in_coulomb_gauge_unless_that_is_declined(self):
        wall = f"{SMALL} --action wilson --mass 0.1 --source wall"
        fixed, plain = result(wall), result(f"{wall} --source-gauge none")
        assert fixed["gauge_fixing"]["theta"] <= 1e-14
        assert "gauge_fixing" not in plain
        # Only in a smooth gauge do the sites of a wall add up coherently.
        assert fixed["pion"][2] > 2 * plain["pion"][2]
        assert f"after {fixed['gauge_fixing']['iterations']} iterations" in run(wall).stdout
        assert 1e-14 < result(f"{wall} --source-gauge-tolerance 1e-3")["gauge_fixing"]["theta"] <= 1e-3
        assert "Coulomb gauge was not reached in 2 iterations" in error(f"{wall} --source-gauge-iterations 2")
        assert "less than 2" in error(f"{wall} --source-gauge-overrelaxation 2")
        assert "cannot go with" in error(f"{wall} --source-gauge none --source-gauge-tolerance 1e-9")
        assert "--source-radius needs --source wall" in error(f"{SMALL} --action wilson --mass 0 --source-radius 2")

    def test_a_narrow_wall_is_a_point_source(self):
        solve = f"{SMALL} --action wilson --mass 0.1 --source-position 1,2,3,1"
        assert_close(result(f"{solve} --source wall --source-radius 0.1")["pion"], result(solve)["pion"], 1e-8)

    def test_batches_and_methods_give_one_brillouin_pion(self):
        solve = f"{SMALL} --action brillouin --mass 0.1 --csw 1 --stout-steps 1 --rho 0.1"
        expected = result(f"{solve} --batch 1")["pion"]
        for words in ("", "--batch 5", "--method block-cg"):
            assert_close(result(f"{solve} {words}")["pion"], expected, 1e-8)

    def test_multigrid_gives_the_pion_and_keeps_its_set_up(self):
        solve = f"{SMALL} --action clover --kappa 0.13 --csw 1.5"
        expected = result(solve)
        assert expected["setup_seconds"] == 0
        assert expected["applications"] >= 2 * expected["iterations"]
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "my set-up")
            for flag in ("--setup-out", "--setup-in"):
                solved = result(f"{solve} --method multigrid {flag} '{path}'")
                assert_close(solved["pion"], expected["pion"], 1e-8)
                assert solved["setup_seconds"] > 0
            assert "other links" in error(f"{solve} --seed 2 --method multigrid --setup-in '{path}'")
            assert "--method multigrid" in error(f"{solve} --setup-in '{path}'")

    def test_a_longer_fifth_dimension_has_a_smaller_residual_mass(self):
        wall = f"{SMALL} --action mobius --mass 0.1 --m5 1.8 --b 1.5 --c 0.5 --ls"
        short, long = result(f"{wall} 4"), result(f"{wall} 8")
        assert_close(
            short["residual_mass"], [a / b for a, b in zip(short["midpoint"], short["pion"], strict=True)], 1e-14
        )
        assert 0 < long["residual_mass"][2] < short["residual_mass"][2] / 2
        assert f"{short['residual_mass'][2]:.5e}" in run(f"{wall} 4").stdout

    def test_the_staggered_pion_does_not_depend_on_the_order_of_the_phases(self):
        naik = f"{SMALL} --action staggered --mass 0.1 --c1 9/8 --c3 -1/24"
        assert_close([4 * value for value in result(f"{naik} --convention milc")["pion"]], result(naik)["pion"], 1e-8)
        assert "tastes" in error(f"{naik} --source gaussian --source-width 1 --source-steps 2")

    def test_errors_are_one_line_that_names_the_cause(self):
        for words, cause in [
            ("", "a command is needed"),
            ("solve --kapa 1", "--kapa"),
            (f"{SMALL} --action wilson", "mass or kappa"),
            (f"{SMALL} --action clover --kappa 0.1", "csw"),
            (f"{SMALL} --action wilson --kappa 0,1", "kappa=0,1"),
            (f"{SMALL} --action wilson --kappa 0.12 --max-iterations 2", "max_iterations was reached"),
            (f"{SMALL} --action wilson --mass 1 --source-width 2", "--source-width needs --source gaussian"),
            (f"{SMALL} --action wilson --mass 1 --source gaussian --source-width 2", "--source-steps"),
            (f"{SMALL} --action wilson --mass 1 --source-position 0,4,0,0", "its y is 4"),
            ("solve --action wilson --kappa 0.1", "--gauge FILE"),
            ("inspect /", "Is a directory"),
            ("bench --lattice 8x8x7x8", "not valid in z"),
        ]:
            with self.subTest(words):
                assert cause in error(words)

    def test_bench_gives_consistent_figures(self):
        for words, flops_per_byte in [
            ("--kernel hop --precision 64", 1320 / (144 * 8)),
            ("--kernel schur --action clover --precision 32 --count 2", 3696 / (((96 + 2 * 72) / 2 + 48) * 4)),
            ("--kernel full --compression off", 1368 / (192 * 8)),
            ("--kernel cg --precision 16", 2688 / (144 * 2 + 3 * 4)),
        ]:
            (row,) = result(f"bench --lattice 4x4x4x4 --seconds 0 {words}")["results"]
            assert abs(row["gflops"] / row["gbs"] / flops_per_byte - 1) < 1e-12
            assert abs(row["fraction_of_peak"] * row["peak_gflops"] / row["gflops"] - 1) < 1e-12

    def test_the_survey_varies_what_is_not_given(self):
        words = "--lattice 4x4x4x4 --kernel schur --action clover --compression off --backend scalar --threads 1"
        rows = csv.DictReader(run(f"bench --suite survey --seconds 0 --csv {words}").stdout.splitlines())
        assert [(row["precision"], row["link_reals"]) for row in rows] == [(bits, "18") for bits in ("64", "32", "16")]

    def test_the_usqcd_suite_gives_its_tables_as_csv(self):
        rows = list(csv.DictReader(run("bench --suite usqcd --lattice 8x8x8x8 --seconds 0 --csv").stdout.splitlines()))
        tables = ["memory", "halo", "matrix-product", "wilson", "domain-wall", "staggered"]
        assert list(dict.fromkeys(row["table"] for row in rows)) == tables
        assert all(float(row["gflops"] or row["gbs"]) > 0 for row in rows)
        assert rows[0]["bytes"] == "6291456"

    def test_the_features_suite_times_every_kind_of_feature(self):
        rows = result("bench --suite features --lattice 4x4x4x4 --seconds 0")["results"]
        kinds = "export import write read set-up force lanczos block-cg smear heat-bath trajectory flow"
        kinds += " propagator distillation"
        self.assertEqual({row["feature"].split()[0] for row in rows}, set(kinds.split()))
        self.assertTrue(all(row["fraction_of_roofline"] > 0 for row in rows))
        rows = result("bench --suite features --feature nersc --lattice 4x4x4x4 --seconds 0")["results"]
        self.assertEqual([row["feature"] for row in rows], ["write nersc", "read nersc"])

    def test_the_suites_cover_their_cases(self):
        rows = result("bench --suite xeon-phi --lattice 4x4x4x4 --seconds 0")["results"]
        assert [row["table"] for row in rows] == ["2", "3", "4", "5", "figure 4"]
        rows = result("bench --suite multi-source --lattice 4x4x4x4 --threads 1 --seconds 0")["results"]
        measured = [row["table"] for row in rows if row["gflops"] is not None]
        assert measured == ["threads"] * 4 + ["sources"] * 4 + ["colours"]
        assert (rows[0]["paper_knl"], rows[0]["paper_i7"]) == (5.2, 23.6)
        rows = result("bench --suite coarse --lattice 4x4x4x8 --count 3 --seconds 0")["results"]
        assert [(row["m"], row["k"], row["batch"]) for row in rows] == [(24, 768, 4), (768, 24, 4), (48, 48, 4)]
        (row,) = result("bench --suite host --lattice 8x8x8x8 --seconds 0")["results"]
        assert 0 < row["residual"] <= 1e-10

    def test_a_tuning_is_saved_and_serves_its_own_lattice_alone(self):
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "my tuning")
            result(f"tune --lattice 4x4x4x4 --threads 1 --seconds 0 --block-z 3 --out '{path}'")
            assert "block_z=3" in path.read_text()
            solve = f"{SMALL} --action wilson --mass 1 --tuning '{path}'"
            assert run(f"{solve} --threads 1").stderr == ""
            stale = run(f"{solve} --threads 2")
            assert stale.returncode == 0
            assert "is ignored: it is for threads=1, not 2" in stale.stderr
            assert "No such file" in error(f"tune --lattice 4x4x4x4 --out '{path}.d/x'")

    def test_a_heavy_quarks_correlator_is_right_on_every_slice(self):
        # On unit links the propagator is a sum over momenta. The sum over the energy is taken by its residue, since
        # its terms would cancel to 12 digits.
        mass, space, time = 2, 4, 48
        expected = [0.0] * time
        for momentum in itertools.product([2 * math.pi * n / space for n in range(space)], repeat=3):
            diagonal = mass + 4 - sum(map(math.cos, momentum))
            sines = sum(math.sin(p) ** 2 for p in momentum)
            energy = math.acosh((1 + diagonal**2 + sines) / (2 * diagonal))

            def scalar(t, energy=energy, diagonal=diagonal):
                falling = math.exp(-energy * t) - math.exp(-energy * (time - t))
                return falling / (1 + math.exp(-energy * time)) / (2 * diagonal * math.sinh(energy))

            for t in range(1, time):
                before, here, after = scalar(t - 1), scalar(t), scalar(t + 1)
                square = (diagonal * here - (before + after) / 2) ** 2 + ((after - before) / 2) ** 2 + sines * here**2
                expected[t] += 12 * square / space**3
        assert_close([expected[24]], [2.6117920978e-25], 1e-9)
        words = f"solve --lattice 4x4x4x48 --beta 5.7 --updates 0 --action wilson --mass {mass}"
        for flags in ("", "--absolute-tolerance 1e-11"):
            assert_close(result(f"{words} {flags}")["pion"][1:], expected[1:], 1e-6)

    def test_the_residual_mass_is_right_where_the_midpoint_is_tiny(self):
        words = (
            "solve --lattice 4x4x4x8 --beta 6 --updates 0 --action mobius --mass 0.5 --m5 1.2 --b 1.5 --c 0.5 --ls 24"
        )
        assert_close(result(words)["midpoint"], result(f"{words} --tolerance 1e-15")["midpoint"], 1e-6)

    def test_a_light_quark_takes_no_more_iterations_for_its_slices(self):
        words = "solve --lattice 8x8x8x16 --beta 6 --updates 20 --action clover --kappa 0.1342 --csw 1.769"
        assert result(words)["iterations"] == result(f"{words} --stop norm")["iterations"]

    def test_settings_that_would_print_nonsense_are_refused(self):
        for flags, cause in (
            ("--tolerance 1e10", "tolerance=1e10"),
            ("--absolute-tolerance 1e10", "zero solution"),
            ("--source gaussian --source-width 30 --source-steps 10", "at least 1350 steps"),
        ):
            assert cause in error(f"{SMALL} --action wilson --mass 1 {flags}")

    def test_a_lattice_too_large_for_the_memory_is_refused_before_the_work(self):
        # The links of the first do not fit. Those of the second do, but its solve does not.
        for lattice in ("128x128x128x128", "24x24x24x24"):
            words = f"solve --lattice {lattice} --beta 6 --updates 1000000 --action wilson --mass 1 --threads 1"
            assert "out of memory" in error(words, prefix=["prlimit", f"--as={600 << 20}", "timeout", "100"])

    def test_the_options_page_is_current(self):
        assert run("options").stdout == (ROOT / "docs/options.md").read_text()


if __name__ == "__main__":
    unittest.main()
