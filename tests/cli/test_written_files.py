"""The files that the command writes, read by NumPy and by a strict XML parser."""

import pathlib
import signal
import struct
import tempfile
import unittest

import lime
import numpy as np
from command import assert_close, error, result, run

SOLVE = "solve --lattice 4x2x6x8 --beta 6 --updates 1 --action wilson --mass 0.5"


class WrittenFiles(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.unit = self.folder / "unit"
        self.unit.write_bytes(struct.pack("<4id", 4, 4, 4, 4, 3) + np.eye(3, dtype="<c16").tobytes() * 4**5)

    def test_a_propagator_gives_the_pion_in_both_formats(self):
        pion = result(f"{SOLVE} --out '{self.folder}/p.npy'")["pion"]
        propagator = np.load(self.folder / "p.npy")
        assert propagator.shape == (12, 8, 6, 2, 4, 4, 3)
        assert_close((abs(propagator) ** 2).sum(axis=(0, 2, 3, 4, 5, 6)), pion, 1e-13)

        result(f"{SOLVE} --out '{self.folder}/p' --out-precision 32 --out-label 'm < 1 & \"é\"'")
        records = lime.records(self.folder / "p")
        assert records[1].values()["info"] == 'm < 1 & "é"'
        fields = [np.frombuffer(record.payload, ">c8") for record in records[4::4]]
        assert np.array_equal(fields[0::2], np.eye(12, propagator[0].size))
        assert np.array_equal(fields[1::2], propagator.reshape(12, -1).astype("c8"))
        labels = [(record.values()["spin"], record.values()["color"]) for record in records[7::8]]
        assert labels == [(spin, colour) for spin in "0123" for colour in "012"]

    def test_staggered_and_domain_wall_propagators_are_those_of_the_physical_quarks(self):
        for action, shape in [
            ("mobius --m5 1.8 --b 1 --c 0 --ls 4", (12, 8, 6, 2, 4, 4, 3)),
            ("staggered", (3, 8, 6, 2, 4, 3)),
        ]:
            solve = SOLVE.replace("wilson", action)
            pion = result(f"{solve} --out '{self.folder}/p.npy'")["pion"]
            propagator = np.load(self.folder / "p.npy")
            assert propagator.shape == shape
            assert_close((abs(propagator) ** 2).reshape(shape[0], 8, -1).sum(axis=(0, 2)), pion, 1e-13)

        result(f"{solve} --out '{self.folder}/p'")
        records = lime.records(self.folder / "p")
        assert (records[2].values()["datatype"], records[2].values()["typesize"]) == ("USQCD_D3_ColorVector", "48")
        assert np.array_equal(
            [np.frombuffer(record.payload, ">c16") for record in records[4::4]], propagator.reshape(3, -1)
        )

    def test_convert_keeps_the_precision_and_may_replace_its_input(self):
        for name, bits in [("milc", 32), ("nersc", 32), ("ildg", 32), ("openqcd", 64), ("nersc", 64)]:
            assert result(f"convert '{self.unit}' '{self.unit}' --format {name}")["precision"] == bits
            found = result(f"inspect '{self.unit}'")
            assert (found["format"].lower(), found["plaquette"]) == (name, 1)

    def test_convert_carries_the_label_and_number_and_in_place_the_format(self):
        same = f"convert '{self.unit}' '{self.unit}'"
        result(f"{same} --format ildg --label 'B6 <&lt;>' --sequence 120 --lfn lfn://A")
        assert result(f"{same} --precision 32")["format"] == "ILDG"
        assert b"lfn://A" in self.unit.read_bytes()
        result(f"{same} --format nersc")
        assert result(f"{same} --sequence 121")["format"] == "NERSC"
        assert b"ENSEMBLE_LABEL = B6 <&lt;>\nSEQUENCE_NUMBER = 121\n" in self.unit.read_bytes()
        assert result(f"convert '{self.unit}' '{self.folder}/other'")["format"] == "ILDG"
        assert b"<sequence>121</sequence>" in (self.folder / "other").read_bytes()

    def test_a_job_killed_while_it_writes_leaves_the_old_file_whole(self):
        old = self.unit.read_bytes()
        words = f"convert '{self.unit}' '{self.unit}' --format ildg"
        assert run(words, prefix=["prlimit", "--core=0", f"--fsize={len(old) // 2}"]).returncode == -signal.SIGXFSZ
        assert self.unit.read_bytes() == old
        assert result(words)["format"] == "ILDG"

    def test_an_output_that_cannot_be_written_is_refused_before_the_work(self):
        endless = SOLVE.replace("--updates 1", "--updates 1000000000")
        assert "No such file" in error(f"{endless} --out '{self.folder}/no/p'")
        onto_links = f"solve --gauge '{self.unit}' --action wilson --mass 1 --out '{self.folder}/./unit'"
        assert "names the gauge file" in error(onto_links)
        assert "need --out" in error(f"{SOLVE} --out-format npy")


if __name__ == "__main__":
    unittest.main()
