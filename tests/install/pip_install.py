"""The Python package as pip installs it from the latest commit, into fresh environments outside the checkout.

It builds the library twice, so .ci/run runs it, and ctest does not.
"""

import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
COMMUNICATOR = "import quarkline, mpi4py.MPI; print(quarkline.Lattice((4, 4, 4, 8), mpi4py.MPI.COMM_WORLD).local_dims)"
# A package without MPI must refuse before it looks at the communicator.
REFUSAL = """
import quarkline, types
assert not quarkline.HAS_MPI
try:
    quarkline.Lattice((4, 4, 4, 8), types.SimpleNamespace(py2f=None))
except quarkline.UnsupportedError as error:
    print(error)
"""


class Pip(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.python = self.folder / "environment/bin/python"
        self.pip = (self.python, "-m", "pip", "--no-cache-dir")
        self.output(sys.executable, "-m", "venv", "environment")

    def output(self, *words, **variables):
        # pip clones into TMPDIR, and builds directly within the clone. ccache then sees the same relative paths,
        # and the same compiler and flags, as in the build of .ci/run.
        cached = {"TMPDIR": self.folder, "CCACHE_BASEDIR": self.folder, "SKBUILD_BUILD_DIR": "build", "CXX": "c++"}
        environment = os.environ | cached | {"CMAKE_ARGS": "-DQUARKLINE_WERROR=ON", "PYTHONPATH": ""} | variables
        done = subprocess.run(words, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
        return done.stdout

    def assert_works_without_mpi(self, reason, **variables):
        assert reason in self.output(self.python, "-c", REFUSAL, **variables)
        example = ROOT / "examples/python/nucleon_charges.py"
        assert "[2. 2. 2. 2. 2.]" in self.output(self.python, example, **variables)

    def test_a_wheel_works_with_the_mpi_of_its_build_and_without(self):
        self.output(*self.pip, "wheel", "--no-deps", f"git+file://{ROOT}")
        (wheel,) = self.folder.glob("quarkline-*.whl")
        self.output(*self.pip, "install", wheel)
        (package,) = self.folder.glob("environment/lib/*/site-packages/quarkline")
        assert {"py.typed", "_core.pyi", "_keywords.pyi"} <= {path.name for path in package.iterdir()}

        # pip has removed its clone, and the build within it.
        serial, parallel = (self.output("readelf", "-d", *package.glob(f"{name}*.so")) for name in ("", "_mpi/"))
        for words in (str(self.folder), str(ROOT), "libquarkline"):
            assert words not in serial + parallel
        assert "libmpi" not in serial

        # The loader finds this empty file first, and fails as it does where there is no MPI.
        (self.folder / parallel[parallel.index("libmpi") :].partition("]")[0]).touch()
        self.assert_works_without_mpi("cannot be loaded", LD_LIBRARY_PATH=self.folder)

        self.output(*self.pip, "install", f"{wheel}[mpi]")
        mpirun = ("mpirun", "--oversubscribe", "--allow-run-as-root", "-n", "2")
        assert self.output(*mpirun, self.python, "-c", COMMUNICATOR).count("(4, 4, 4, 4)") == 2

    def test_a_git_url_builds_where_there_is_no_mpi(self):
        no_mpi = "-DQUARKLINE_WERROR=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON"
        self.output(*self.pip, "install", f"git+file://{ROOT}", CMAKE_ARGS=no_mpi)
        self.assert_works_without_mpi("built without MPI")


if __name__ == "__main__":
    unittest.main()
