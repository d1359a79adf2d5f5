"""Every example of the manual, taken from its page and run, and every link."""

import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest

import numpy
from command import result
from surroundings import AROUND_C, C_PROGRAM, FORTRAN_77, FORTRAN_90

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ["QUARKLINE_BUILD"])
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
TUTORIAL = ROOT / "docs/tutorial.md"
TUTORIAL_SOLVE, TUTORIAL_SPECTRUM = TUTORIAL.read_text().split("## From an ensemble to a spectrum")
# The tutorial has whole programs, and tests of its own.
BLOCKS = [(page, *block) for page in PAGES if page != TUTORIAL for block in FENCED.findall(page.read_text())]

# Commands that a test cannot run, each with the script that does, and its words for that.
ELSEWHERE = {
    "scripts/test": (".ci/run", "scripts/test"),
    "scripts/packages build": (".ci/run", "scripts/packages build"),
    "cmake --preset default": (".ci/run", "cmake --preset default"),
    "cmake --build build": (".ci/run", "scripts/kernel_registers.py"),
    "scripts/run": (".ci/run", "scripts/run"),
    "MAKEFILES=": ("tests/install/test_install.py", "MAKEFILES"),
    "cmake -B build -DCMAKE_CXX_STANDARD_LIBRARIES": ("tests/install/test_install.py", "quarkline-{adapter}"),
    "make qcd1": ("tests/install/test_install.py", "quarkline-{adapter}"),
    "quarkline-plot": (".ci/run", "scripts/plot_history.py"),
}
# These take an hour, or need a GPU.
BY_HAND = ("scripts/validate_generation.py", "scripts/gpu_bundle")


def examples(*languages):
    return [(page, text) for page, language, text in BLOCKS if language in languages]


class Manual(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """A folder that looks like a built checkout, and is the user's home."""
        cls.home = pathlib.Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.home)
        for name in ("build", "bin"):
            (cls.home / name).mkdir()
        for path in (ROOT / "examples", ROOT / "include"):
            (cls.home / path.name).symlink_to(path)
        for path in BUILD.iterdir():
            if path.name != "quarkline":
                (cls.home / "build" / path.name).symlink_to(path)
        small = shlex.join([sys.executable, str(ROOT / "tests/docs/small_quarkline.py")])
        launcher = os.environ["QUARKLINE_MPIRUN"]
        for name, line in {
            "build/quarkline": f'{small} "$@"',
            "bin/quarkline": f'{small} "$@"',
            "bin/quarkline-plot": f'{shlex.join([sys.executable, str(ROOT / "scripts/plot_history.py")])} "$@"',
            "bin/mpirun": f'{launcher.replace("--bind-to none", "").removesuffix("-n")} "$@"',
            "bin/srun": f'shift 3; {launcher} 2 "$@"',
        }.items():
            (cls.home / name).write_text(f"#!/bin/sh\n{line}\n")
            (cls.home / name).chmod(0o755)
        for host, source in {
            "c": "examples/solve.c",
            "f": "examples/doi.f",
            "f90": "tests/fortran/module_test.f90",
        }.items():
            shutil.copy(ROOT / source, cls.home / f"host.{host}")
        for name in ("FILE", "my.milc", "in.milc"):
            result(f"generate --lattice 4x4x4x4 --beta 6 --updates 10 --out {cls.home / name}")
        cls.shell(f"cmake --install {BUILD} --prefix quarkline")

    @classmethod
    def shell(cls, script):
        settings = {
            "HOME": cls.home,
            "PATH": f"{cls.home}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": cls.home / "quarkline/lib/pkgconfig",
            "LD_LIBRARY_PATH": cls.home / "quarkline/lib",
        }
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=cls.home,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done.stdout

    def test_every_block_is_an_example_of_a_known_kind_or_holds_no_command(self):
        assert {language for _, language, _ in BLOCKS} == {"sh", "ini", "c", "cpp", "fortran", "cmake", "python"}
        for page in PAGES:
            assert not re.search(
                r"^    (scripts/|build/|quarkline |cmake |mpirun )", FENCED.sub("", page.read_text()), re.M
            )

    def test_the_commands_run(self):
        ((_, config),) = examples("ini")
        (self.home / "run.conf").write_text(config)
        self.shell("quarkline generate --config run.conf --lattice 4x4x4x4 --updates 2 --ls 2 --thermalise 1")
        (self.home / "links.ildg").unlink()
        has_gpu = "cuda" in result("info")["backends"]
        for page, text in examples("sh"):
            kept = []
            for line in text.splitlines():
                if start := next((start for start in ELSEWHERE if line.startswith(start)), None):
                    script, words = ELSEWHERE[start]
                    assert words in (ROOT / script).read_text()
                    # With arguments it is the command.
                    if re.match(r"scripts/run [a-z-]", line):
                        kept.append(line.replace("scripts/run", "quarkline"))
                elif "--backend cuda" in line and not has_gpu:
                    kept.append(f"status=0; {line} || status=$?; test $status = 5")
                elif line.startswith(("cc ", "gfortran ")):
                    kept.append(f"{line}; ./a.out")
                elif not line.startswith(BY_HAND):
                    kept.append(line)
            with self.subTest(page=page.name, text=text):
                self.shell("\n".join(kept))

    def test_the_c_and_cpp_run(self):
        for page, language, text in BLOCKS:
            if language not in ("c", "cpp"):
                continue
            with self.subTest(page=page.name, text=text):
                # A host's page has words of its own, and may share others.
                key = [key for key in AROUND_C if key in text][-1]
                declarations, before = AROUND_C[key]
                program = C_PROGRAM.replace("@globals@", declarations).replace("@before@", before)
                program = program.replace("@example@", text)
                checked = sorted(set(re.findall(r"\b(ql_\w+)\(", before + text)) - {"ql_last_error"})
                macros = "".join(f"#define {name}(...) check({name}(__VA_ARGS__))\n" for name in checked)
                (self.home / f"example.{language}").write_text(program.replace("enum { L =", macros + "enum { L ="))
                mpi = "-DWITH_MPI -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX" if "create_mpi" in text else ""
                self.shell(
                    f"{CACHE['MPI_C_COMPILER']} -Werror {mpi} example.{language} "
                    f"$(pkg-config --cflags --libs quarkline) -lstdc++; {'mpirun -n 1' if mpi else ''} ./a.out"
                )

    def test_the_fortran_runs(self):
        for page, text in examples("fortran"):
            fixed = text.startswith(" " * 6)
            check = "      IF (IERR .NE. 0) STOP 1" if fixed else "if (status /= 0) error stop ql_last_error()"
            example = "".join(f"{line}\n{check}\n" for line in text.splitlines() if line)
            name = "example.f" if fixed else "example.f90"
            (self.home / name).write_text((FORTRAN_77 if fixed else FORTRAN_90).replace("@example@", example))
            with self.subTest(page=page.name):
                self.shell(
                    f"{CACHE['MPI_Fortran_COMPILER']} include/quarkline.f90 {name} $(pkg-config --libs quarkline)\n"
                    "mpirun -n 1 ./a.out"
                )

    def test_the_tutorial_gives_the_same_solution_in_c_and_in_fortran_as_the_command(self):
        blocks = dict(FENCED.findall(TUTORIAL_SOLVE))
        (self.home / "tutorial.c").write_text(blocks["c"])
        (self.home / "tutorial.f90").write_text(blocks["fortran"])
        self.shell(blocks["sh"])
        # The stand-in for the command loosens the tolerance, so the real one repeats the solve.
        solve = blocks["sh"].splitlines()[-1].replace("quarkline", os.environ["QUARKLINE_COMMAND"], 1)
        self.shell(f"{solve} --out tutorial.npy")
        expected = f"x at the source: {numpy.load(self.home / 'tutorial.npy').flat[0].real:.8f}\n"
        assert self.shell("cc tutorial.c $(pkg-config --cflags --libs quarkline); ./a.out") == expected
        fortran = "gfortran include/quarkline.f90 tutorial.f90 $(pkg-config --libs quarkline); ./a.out"
        assert self.shell(fortran) == expected

    def test_the_tutorial_goes_from_an_empty_folder_to_masses_with_errors(self):
        script = "".join(text for _, text in FENCED.findall(TUTORIAL_SPECTRUM))
        plateaus = self.shell(f"mkdir empty; cd empty\n{script}").split("Plateaus")[-1]
        assert re.search(r"pion +[\d.]+\(\d+\)", plateaus), plateaus

    def test_the_printed_gamma_matrices_are_those_of_the_operator(self):
        rows = re.findall(r"\[([-01i ]+)\]", (ROOT / "docs/operators.md").read_text())
        entries = [[complex(word.replace("i", "1j")) for word in row.split()] for row in rows]
        gammas = numpy.array(entries).reshape(4, 4, 4).swapaxes(0, 1)
        assert (gammas[0] @ gammas[1] @ gammas[2] @ gammas[3] == numpy.diag([1, 1, -1, -1])).all()
        # To first order in kappa, the propagator to the site x + mu is kappa (1 + gamma_mu).
        result(f"generate --lattice 4x4x4x4 --beta 6 --updates 0 --out {self.home / 'unit.ildg'}")
        result(f"solve --gauge {self.home / 'unit.ildg'} --action wilson --kappa 1e-4 --out {self.home / 'free.npy'}")
        # The indices are the source's spin and colour, then t, z, y and x, and the solution's spin and colour.
        propagator = numpy.load(self.home / "free.npy").reshape(4, 3, 4, 4, 4, 4, 4, 3)
        for gamma, site in zip(gammas, numpy.eye(4, dtype=int)[::-1], strict=True):
            found = propagator[(slice(None), 0, *site, slice(None), 0)].T / 1e-4
            assert abs(found - numpy.eye(4) - gamma).max() < 1e-5

    def test_the_cmake_lines_work(self):
        (_, find), (_, fetch) = examples("cmake")
        head = "cmake_minimum_required(VERSION 3.22)\nproject(Host C)\nadd_executable(host host.c)\n"
        (self.home / "CMakeLists.txt").write_text(head + find)
        self.shell("cmake -GNinja -B host -DCMAKE_PREFIX_PATH=quarkline; cmake --build host; host/host")
        built_by_ci = (ROOT / "tests/install/fetch/CMakeLists.txt").read_text()
        assert fetch.replace("<url>", "${URL}").replace("<commit>", "${TAG}") in built_by_ci

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text())):
                target = page.parent / path if path else page
                assert target.exists(), (page, path)
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                    assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
                        page,
                        anchor,
                    )


if __name__ == "__main__":
    unittest.main()
