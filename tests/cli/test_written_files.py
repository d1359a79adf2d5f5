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
            pion = result(f"{solve} --out '{self.folder}/p.npy' --overwrite")["pion"]
            propagator = np.load(self.folder / "p.npy")
            assert propagator.shape == shape
            assert_close((abs(propagator) ** 2).reshape(shape[0], 8, -1).sum(axis=(0, 2)), pion, 1e-13)

        result(f"{solve} --out '{self.folder}/p'")
        records = lime.records(self.folder / "p")
        assert (records[2].values()["datatype"], records[2].values()["typesize"]) == ("USQCD_D3_ColorVector", "48")
        assert np.array_equal(
            [np.frombuffer(record.payload, ">c16") for record in records[4::4]], propagator.reshape(3, -1)
        )

    def converted(self, source, name, flags=""):
        path = self.folder / name
        return path, result(f"convert '{source}' '{path}' {flags}")

    def test_convert_keeps_the_precision(self):
        path = self.unit
        for step, (name, bits) in enumerate(
            [("milc", 32), ("nersc", 32), ("ildg", 32), ("openqcd", 64), ("nersc", 64)]
        ):
            path, written = self.converted(path, str(step), f"--format {name}")
            assert written["precision"] == bits
            found = result(f"inspect '{path}'")
            assert (found["format"].lower(), found["plaquette"]) == (name, 1)

    def test_convert_carries_the_label_the_number_and_the_boundaries(self):
        first, _ = self.converted(self.unit, "a", "--label 'B6 <&lt;>' --sequence 120 --lfn lfn://A")
        second, _ = self.converted(first, "b", "--precision 32")
        assert b"lfn://A" in second.read_bytes()
        nersc, _ = self.converted(second, "c.nersc", "--sequence 121")
        assert b"ENSEMBLE_LABEL = B6 <&lt;>\nSEQUENCE_NUMBER = 121\n" in nersc.read_bytes()
        nersc.write_bytes(nersc.read_bytes().replace(b"BOUNDARY_4 = PERIODIC", b"BOUNDARY_4 = ANTIPERIODIC"))
        ildg, _ = self.converted(nersc, "d")
        assert b"<sequence>121</sequence>" in ildg.read_bytes()
        for source in (nersc, ildg):
            again, _ = self.converted(source, f"from-{source.name}.nersc")
            assert b"BOUNDARY_3 = PERIODIC\nBOUNDARY_4 = ANTIPERIODIC\n" in again.read_bytes()

    def test_an_ildg_file_has_an_lfn_and_valid_xml_whatever_its_label(self):
        nersc, _ = self.converted(self.unit, "a.nersc", "--label LABEL")
        nersc.write_bytes(nersc.read_bytes().replace(b"= LABEL", b"= caf\xe9 \xc3\xa9 \xef\xbf\xbf \xed\xa0\x80"))
        records = lime.records(self.converted(nersc, "b")[0])
        assert "ildg-data-lfn" in [record.kind for record in records]
        assert records[3].xml().find("info/label").text == "café é \ufffd í\xa0\x80"

    def test_no_file_is_replaced_without_overwrite_and_no_input_even_with_it(self):
        other, _ = self.converted(self.unit, "l.2.milc")
        old = {path: path.read_bytes() for path in (self.unit, other)}
        (self.folder / "alias").hardlink_to(self.unit)
        endless = "--lattice 4x4x4x4 --beta 6 --updates 1000000000"
        solve = "solve --action wilson --mass 1"
        for words in (
            f"convert '{self.unit}' '{other}'",
            f"{solve} {endless} --out '{other}'",
            f"{solve} {endless} --method multigrid --setup-out '{other}'",
            f"generate {endless} --out '{other}'",
            f"generate {endless} --out '{self.folder}/l.milc' --save-every 2",
            f"generate {endless} --log '{other}'",
            f"tune --lattice 4x4x4x4 --seconds 3600 --out '{other}'",
        ):
            with self.subTest(words):
                assert "already exists" in error(words)
        for words in (
            f"convert '{self.unit}' '{self.unit}'",
            f"convert '{self.unit}' '{self.folder}/alias'",
            f"{solve} --gauge '{self.unit}' --out '{self.folder}/./unit'",
            f"{solve} {endless} --method multigrid --out '{self.folder}/p' --setup-out '{self.folder}/p'",
            f"{solve} {endless} --method multigrid --setup-in '{other}' --out '{other}'",
            f"generate {endless} --out '{self.folder}/m.ildg' --save-every 5 --log '{self.folder}/m.5.ildg'",
        ):
            with self.subTest(words):
                assert "name the same file" in error(f"{words} --overwrite")
        assert old == {path: path.read_bytes() for path in old}
        assert result(f"convert '{self.unit}' '{other}' --overwrite on --format nersc")["format"] == "NERSC"

    def test_a_job_killed_while_it_writes_leaves_the_old_file_whole(self):
        other, _ = self.converted(self.unit, "other.nersc")
        old = other.read_bytes()
        words = f"convert '{self.unit}' '{other}' --format ildg --overwrite"
        assert run(words, prefix=["prlimit", "--core=0", f"--fsize={len(old) // 2}"]).returncode == -signal.SIGXFSZ
        assert other.read_bytes() == old
        assert result(words)["format"] == "ILDG"

    def test_an_output_that_cannot_be_written_is_refused_before_the_work(self):
        endless = SOLVE.replace("--updates 1", "--updates 1000000000")
        assert "No such file" in error(f"{endless} --out '{self.folder}/no/p'")
        assert "need --out" in error(f"{SOLVE} --out-format npy")


if __name__ == "__main__":
    unittest.main()
