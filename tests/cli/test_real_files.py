"""Gauge files written by other codes, in the folder QUARKLINE_TEST_DATA, and the pions that Grid computes on them."""

import json
import os
import pathlib
import re
import shlex
import sys
import tempfile
import unittest

import lime
from command import SKIPPED, assert_close, error, mpirun, result

DATA = pathlib.Path(os.environ.get("QUARKLINE_TEST_DATA", ""))

PIONS = [
    (
        "milc_le_f32_8x8x8x8_b6.0.milc",
        "--action clover --kappa 0.1342 --csw 1.769",
        [
            18.2635582704,
            2.17587449343,
            0.586221733399,
            0.25293924998,
            0.170378869235,
            0.217841679045,
            0.524256984642,
            2.04420139188,
        ],
    ),
    (
        "nersc_3x3_f64be_8x8x8x4.nersc",
        "--action wilson --kappa 0.15",
        [15.9321461646, 1.46402263255, 0.478659547368, 1.45351961861],
    ),
    (
        "milc_be_f32_4x4x4x8.milc",
        "--action mobius --mass 0.04 --m5 1.8 --b 1.5 --c 0.5 --ls 8",
        [
            0.670661241239,
            0.378677752699,
            0.252585707903,
            0.178537540178,
            0.135616567038,
            0.118162412051,
            0.169705480318,
            0.348684704891,
        ],
    ),
]


def path(name):
    return shlex.quote(str(DATA / name))


def gauge_files():
    return [entry for entry in json.loads((DATA / "manifest.json").read_text()) if "plaquette" in entry]


def inspect(entry, prefix=()):
    size = "x".join(map(str, entry["dims"]))
    extra = "--checksum ignore --unitarity ignore" if entry["checksum"] == "mismatch" else ""
    extra += f"--lattice {size}" if "bare" in entry["file"] else ""
    return result(f"inspect {path(entry['file'])} {extra}", prefix=prefix)


def nersc_parts(file):
    header, body = file.read_bytes().split(b"END_HEADER\n", 1)
    return dict(re.findall(r"^(\w+) *= *(.*)$", header.decode(), re.MULTILINE)), body


class RealFiles(unittest.TestCase):
    def check(self, entry, found):
        assert found["format"] == entry["format"].split()[0]
        assert found["dims"] == entry["dims"]
        assert found["checksum"] == entry["checksum"].replace("mismatch", "ignored")
        assert abs(found["plaquette"] - entry["plaquette"]) < 1e-13
        assert abs(found["link_trace"] - entry["link_trace"]) < 1e-13

    def test_every_file_gives_its_plaquette(self):
        assert len(gauge_files()) >= 14
        for entry in gauge_files():
            with self.subTest(entry["file"]):
                self.check(entry, inspect(entry))

    @unittest.skipUnless("QUARKLINE_MPIRUN" in os.environ, "built without MPI")
    def test_each_format_reads_the_same_with_mpi_io(self):
        for entry in {entry["format"]: entry for entry in gauge_files()}.values():
            with self.subTest(entry["file"]):
                self.check(entry, inspect(entry, [*mpirun(4), "env", "QUARKLINE_OPTIONS=ranks=2,1,2,1"]))
        assert "checksum mismatch" in error(f"inspect {path('milc_le_f32_4x4x4x8_BADCHECKSUM.milc')}", prefix=mpirun(3))

    def test_files_that_need_a_word_from_the_caller_ask_for_it(self):
        assert "checksum mismatch" in error(f"inspect {path('milc_le_f32_4x4x4x8_BADCHECKSUM.milc')}")
        assert "--lattice" in error(f"inspect {path('julia_bare_ildg_f64_4x4x4x4.lime')}")
        assert "do not fit" in error(f"inspect {path('julia_bare_ildg_f64_4x4x4x4.lime')} --lattice 4x4x4x6")
        assert "no record of gauge links" in error(f"inspect {path('milc_asqtad_source_8x8x8x8.lime')}")

    def converted(self, name, words):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        out = pathlib.Path(folder.name, "out")
        result(f"convert {path(name)} '{out}' {words}")
        return out

    def test_written_ildg_records_are_those_of_milc_and_chroma(self):
        for source, name, words in [
            ("milc_le_f32_4x4x4x4.milc", "milc_ildg_f32_4x4x4x4.lime", "--lfn lfn://test"),
            ("chroma_ildg_f64_4x4x4x8_weak.lime", "chroma_ildg_f64_4x4x4x8_weak.lime", ""),
        ]:
            # Chroma's file has no LFN, and ours always have one.
            written = [r for r in lime.records(self.converted(source, words)) if words or r.kind != "ildg-data-lfn"]
            for ours, theirs in zip(written, lime.records(DATA / name), strict=True):
                with self.subTest(file=name, record=theirs.kind):
                    assert (ours.kind, ours.flags) == (theirs.kind, theirs.flags)
                    if ours.kind == "ildg-binary-data":
                        assert ours.payload == theirs.payload
                    elif ours.kind in ("scidac-private-file-xml", "ildg-format", "scidac-checksum"):
                        assert (ours.xml().tag, ours.values()) == (theirs.xml().tag, theirs.values())
                    elif ours.kind == "scidac-private-record-xml":
                        for key in ("datatype", "precision", "colors", "typesize", "datacount"):
                            assert ours.values()[key] == theirs.values()[key]

    def test_a_written_milc_file_differs_from_milcs_in_its_time_stamp_alone(self):
        ours = self.converted("milc_foreign_ildg_f32_4x4x4x8.lime", "--format milc").read_bytes()
        theirs = (DATA / "milc_be_f32_4x4x4x8.milc").read_bytes()
        assert ours[:20] + ours[84:] == theirs[:20] + theirs[84:]

    def test_written_nersc_files_have_the_real_bodies_and_header_values(self):
        for name, rows in [("nersc_3x3_f64be_8x8x8x4.nersc", 3), ("nersc_3x2_f32be_4x4x4x4_random.nersc", 2)]:
            ours, our_body = nersc_parts(self.converted(name, f"--format nersc --rows {rows}"))
            theirs, their_body = nersc_parts(DATA / name)
            assert our_body == their_body
            for key in ("DATATYPE", "CHECKSUM", "FLOATING_POINT", *(f"DIMENSION_{axis}" for axis in "1234")):
                assert ours[key] == theirs[key]
            for key in ("PLAQUETTE", "LINK_TRACE"):
                assert abs(float(ours[key]) - float(theirs[key])) < 1e-6

    def test_every_back_end_gives_the_reference_pions(self):
        for backend in result("info")["backends"]:
            # The two large cases take these back ends minutes.
            slow = backend in ("scalar", "qpx") and "QUARKLINE_TEST_ALL" not in os.environ
            for name, words, pion in PIONS[1:2] if slow else PIONS:
                with self.subTest(backend=backend, file=name):
                    solved = result(f"solve --gauge {path(name)} {words} --backend {backend}")
                    assert solved["backend"] == backend
                    assert solved["residual"] <= 1e-10
                    assert_close(solved["pion"], pion, 1e-8)

    def test_a_gaussian_source_in_coulomb_gauge_gives_milcs_pion(self):
        # The sample of MILC's clover_invert2. Its gauge fixing stops after 14 sweeps, which leaves it with five
        # good digits, and MILC's own test of it allows 2e-4.
        expected = [282.128, 17.83301, 3.974405, 16.84038]
        solve = (
            f"solve --gauge {path('milc_le_f32_4x4x4x4.milc')} --action clover --kappa 0.1 --csw 1.2"
            " --boundary 1,1,1,1 --source wall --source-radius 1.5"
        )
        # These take different ways, and must arrive at the same Gribov copy.
        for words in ("", "--source-gauge-overrelaxation 1", "--source-gauge-overrelaxation 1.8"):
            assert_close(result(f"{solve} {words}")["pion"], expected, 1e-5)
        assert abs(result(f"{solve} --source-gauge none")["pion"][2] / expected[2] - 1) > 0.01

    @unittest.skipUnless("QUARKLINE_MPIRUN" in os.environ, "built without MPI")
    def test_the_domain_wall_pion_holds_across_ranks(self):
        name, words, pion = PIONS[-1]
        assert_close(result(f"solve --gauge {path(name)} {words} --threads 1", prefix=mpirun(2))["pion"], pion, 1e-8)


if __name__ == "__main__":
    if "QUARKLINE_TEST_DATA" not in os.environ:
        sys.exit(SKIPPED)
    unittest.main()
