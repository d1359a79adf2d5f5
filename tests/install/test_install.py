"""An installed copy, used as a host would use it. It is moved first, to a path with a blank in it."""

import os
import pathlib
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest

from command import assert_close, mpirun, result

ROOT = pathlib.Path(__file__).parents[2]
BUILD = pathlib.Path(os.environ["QUARKLINE_BUILD"])
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
WITH_MPI = "QUARKLINE_MPIRUN" in os.environ
CC, FC = CACHE["CMAKE_C_COMPILER"], CACHE["CMAKE_Fortran_COMPILER"]
TRAPS = "-ffpe-trap=invalid,zero,overflow"


def output(*words, **settings):
    done = subprocess.run(words, capture_output=True, text=True, timeout=600, check=False, **settings)
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
    return done.stdout


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        output("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved here")
        cls.lib = cls.prefix / CACHE["CMAKE_INSTALL_LIBDIR"]
        cls.examples = cls.prefix / "share/doc/quarkline/examples"

    def pkg_config(self, *words, package="quarkline"):
        return shlex.split(
            output("pkg-config", *words, package, env={**os.environ, "PKG_CONFIG_PATH": self.lib / "pkgconfig"})
        )

    def test_the_exported_symbols_are_the_listed_ones_and_include_the_headers(self):
        listed = set((ROOT / "api/symbols.txt").read_text().split()) - (
            set() if WITH_MPI else {"ql_lattice_create_mpi"}
        )
        library = self.lib / "libquarkline.so"
        assert set(output("nm", "-D", "--defined-only", "--just-symbols", library).split()) == listed
        headers = "".join(path.read_text() for path in (self.prefix / "include").glob("*.h"))
        declared = set(re.findall(r"QL_API [^(;#]*?(ql_\w+)\(", headers))
        assert declared == {name for name in listed if not name.endswith("_")}
        assert "soname: [libquarkline.so.0]" in output("readelf", "-d", library)

    def test_the_examples_build_with_find_package_and_run(self):
        self.check_examples(self.examples, self.folder / "examples")

    def test_so_do_those_of_the_first_release(self):
        self.check_examples(ROOT / "tests/released/0.1.0/examples", self.folder / "released")

    def check_examples(self, source, build):
        mpi = [f"-D{key}={CACHE[key]}" for key in ("MPI_C_COMPILER", "MPI_Fortran_COMPILER") if WITH_MPI]
        compilers = [f"-DCMAKE_C_COMPILER={CC}", f"-DCMAKE_Fortran_COMPILER={FC}", f"-DCMAKE_Fortran_FLAGS={TRAPS}"]
        output("cmake", "-GNinja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}", *compilers, *mpi)
        output("cmake", "--build", build)
        assert str(self.lib) in output("ldd", build / "solve")
        assert "residual" in output(build / "solve")
        assert "residual" in output(build / "doi")
        if WITH_MPI:
            assert "residual" in output(*mpirun(2), build / "own_cg")
            pion = [float(word) for word in output(*mpirun(2), build / "solve_mpi").split()]
            words = "solve --lattice 4x4x4x8 --beta 6 --updates 5 --action clover --kappa 0.12 --csw 1.769"
            assert_close(pion, result(words)["pion"], 1e-8)

    def test_an_application_gains_its_adapter_by_its_link_line(self):
        program = self.folder / "application"
        mpi = CACHE["MPI_C_COMPILER"] if WITH_MPI else CC
        for adapter in ("milc", "tmlqcd", "openqcd"):
            objects = BUILD / f"tests/hosts/lib{adapter}_objects.a"
            output(mpi, objects, *self.pkg_config("--libs", package=f"quarkline-{adapter}"), "-o", program)
            assert "e-1" in output(program)

    def test_the_file_for_milcs_makefile_names_the_installed_header_and_adapter(self):
        # Make cannot take a path with a blank.
        prefix = self.folder / "plain"
        shutil.copytree(self.prefix, prefix, symlinks=True)
        found = {**os.environ, "PKG_CONFIG_PATH": prefix / CACHE["CMAKE_INSTALL_LIBDIR"] / "pkgconfig"}
        makefile = output("pkg-config", "--variable=makefile", "quarkline-milc", env=found).strip()
        (self.folder / "Makefile").write_text(
            "LIBQUDA = -lcuda\nall: $(QUDA_LIBRARIES) $(QUDA_HEADERS)/quda.h\n\t@echo $(WANTQUDA) $(LIBQUDA)\n"
        )
        said = output("make", "-s", cwd=self.folder, env={**os.environ, "MAKEFILES": makefile})
        assert said.startswith(f"true {prefix}")
        assert "-lcuda" not in said

    def test_pkg_config_links_shared_static_and_the_module(self):
        program = self.folder / "program"
        shared = [*self.pkg_config("--cflags", "--libs"), f"-Wl,-rpath,{self.lib}"]
        output(FC, self.examples / "doi.f", *shared, "-o", program)
        assert "residual" in output(program)

        module = self.prefix / "include/quarkline.f90"
        output(
            FC, "-std=f2018", module, ROOT / "tests/fortran/module_test.f90", *shared, "-o", program, cwd=self.folder
        )
        output(program, cwd=self.folder)

        static = [
            word.replace("-lquarkline", "-l:libquarkline.a")
            for word in self.pkg_config("--cflags", "--libs", "--static")
        ]
        output(CC, "-std=c89", "-pedantic-errors", self.examples / "solve.c", *static, "-o", program)
        assert "libquarkline" not in output("ldd", program)
        assert "residual" in output(program)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not a Debian system")
    def test_the_debian_package_names_its_libraries_and_holds_a_working_command(self):
        output("cpack", "-B", self.folder / "package", cwd=BUILD)
        (package,) = (self.folder / "package").glob("quarkline_*.deb")
        assert "libhwloc" in output("dpkg-deb", "--field", package, "Depends")
        output("dpkg-deb", "--extract", package, self.folder / "root")
        usr = self.folder / "root/usr"
        assert {path.relative_to(usr) for path in usr.rglob("*")} == {
            path.relative_to(self.prefix) for path in self.prefix.rglob("*")
        }
        assert "scalar" in output(usr / "bin/quarkline", "info")


if __name__ == "__main__":
    unittest.main()
