"""The same binary on older x86 processors, emulated by qemu."""

import platform
import shutil
import sys
import unittest

from command import SKIPPED, assert_close, error, result

SOLVE = "solve --lattice 4x2x2x4 --beta 6 --updates 1 --action clover --kappa 0.1 --csw 1 --threads 1"


class OlderCpus(unittest.TestCase):
    def check(self, cpu, best, lacking):
        qemu = ["qemu-x86_64", "-cpu", cpu]
        names = result("info", prefix=qemu)["backends"]
        assert [name for name in names if name not in {"cuda", "hip", "sycl"}] == [*best, "qpx"]
        solved = result(SOLVE, prefix=qemu)
        assert solved["backend"] == best[0]
        assert_close(solved["pion"], result(SOLVE)["pion"], 1e-8)
        assert "which this CPU lacks" in error(f"{SOLVE} --backend {lacking}", prefix=qemu)

    def test_nehalem(self):
        self.check("Nehalem", ["scalar"], "avx2")

    def test_without_numa_only_first_touch_is_offered(self):
        # qemu does not pass on the calls for memory policies.
        assert "no NUMA policies" in error(f"{SOLVE} --numa local", prefix=["qemu-x86_64"])

    def test_haswell(self):
        self.check("Haswell", ["avx2", "scalar"], "avx512")


if __name__ == "__main__":
    if platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"):
        sys.exit(SKIPPED)
    unittest.main()
