"""Boundaries in time through the command: files, their recognition, and what is measured."""

import math
import struct
import unittest

from command import InFolder, assert_close

QUENCHED = "generate --lattice 4x4x4x8 --threads 1 --beta 6 --updates 12"
SF = "--time-boundary sf --phi -0.7,0.2 --phi-end -1.1,0.4"
QUARKS = "--action clover --kappa 0.12 --csw 1.5 --cf 1.1"


class Boundaries(InFolder):
    def test_open_boundaries_are_recognised_in_every_format(self):
        made = self.result(f"{QUENCHED} --time-boundary open --out links.openqcd")
        for name in ["copy.ildg", "copy.nersc", "copy.milc"]:
            self.result(f"convert links.openqcd {name}")
        for name in ["links.openqcd", "copy.ildg", "copy.nersc", "copy.milc"]:
            found = self.result(f"inspect {name}")
            assert found["time_boundary"] == "open"
            assert_close([found["plaquette"]], made["plaquettes"][-1:], 1e-7)
            assert "give it time_boundary=open" in self.error(f"inspect {name} --time-boundary periodic")

    def test_the_angles_come_from_the_links_or_are_asked_for(self):
        self.result(f"{QUENCHED} {SF} --out links.openqcd")
        assert "other angles than phi_end=0,0" in self.error("inspect links.openqcd")
        assert "they have phi=-0.7,0.2" in self.error(f"inspect links.openqcd {SF.replace('-0.7', '0.7')}")
        found = self.result("convert links.openqcd copy.ildg --phi-end -1.1,0.4")
        assert (found["time_boundary"], found["phi"]) == ("sf", [-0.7, 0.2])
        assert "give it time_boundary=sf phi=-0.7,0.2" in self.error("inspect copy.ildg --phi-end 0,0")
        self.result("convert copy.ildg copy.nersc")
        # Another code's file would not name its boundary.
        named = (self.folder / "copy.nersc").read_bytes()
        (self.folder / "foreign.nersc").write_bytes(named.replace(b"QUARKLINE_BOUNDARY", b"REMARK"))
        assert "give phi_end" in self.error("inspect foreign.nersc")
        assert self.result("inspect foreign.nersc --phi-end -1.1,0.4")["phi"] == [-0.7, 0.2]
        assert "time_boundary" not in self.result("inspect foreign.nersc --checksum ignore")
        assert "MILC format has no place" in self.error("convert copy.ildg copy.milc")
        self.result("convert copy.nersc back.openqcd")
        assert (self.folder / "back.openqcd").read_bytes() == (self.folder / "links.openqcd").read_bytes()

    def test_open_sf_is_recognised_by_its_plaquettes(self):
        self.result(f"{QUENCHED} --time-boundary open-sf --out links.openqcd")
        assert self.result("inspect links.openqcd")["time_boundary"] == "open-sf"
        self.result(f"{QUENCHED} --time-boundary open-sf --start random --updates 0 --out random.openqcd")
        assert "needs time_boundary=sf or open-sf" in self.error("inspect random.openqcd")
        assert self.result("inspect random.openqcd --time-boundary open-sf")["format"] == "openQCD"

    def test_our_own_files_name_a_boundary_that_their_links_do_not_show(self):
        for name in ["random.ildg", "random.nersc"]:
            self.result(f"{QUENCHED} --time-boundary open-sf --phi-end 0.5,0.2 --start random --updates 0 --out {name}")
            found = self.result(f"inspect {name}")
            assert (found["time_boundary"], found["phi_end"]) == ("open-sf", [0.5, 0.2])

    def test_the_header_counts_the_plaquettes_that_openqcd_counts(self):
        for boundary, plaquettes in [("open", 6 * 8 - 3), ("sf", 6 * 8 + 3), ("open-sf", 6 * 8 + 3)]:
            self.result(f"{QUENCHED} --time-boundary {boundary} --updates 0 --out unit.openqcd --overwrite")
            (stated,) = struct.unpack_from("<d", (self.folder / "unit.openqcd").read_bytes(), 16)
            assert_close([stated], [3 * plaquettes / (6 * 8)], 1e-15)

    def test_a_run_keeps_the_boundary_of_its_first_links(self):
        self.result(f"{QUENCHED} --time-boundary open --out first.openqcd")
        words = f"generate --threads 1 --beta 6 {QUARKS} --steps 4,2 --length 0.3"
        whole = self.result(f"{words} --gauge first.openqcd --updates 2")
        assert whole["time_boundary"] == "open"
        self.result(f"{words} --gauge first.openqcd --updates 1 --checkpoint state")
        assert "time_boundary=open" in self.error(f"{words} --updates 2 --checkpoint state")
        resumed = self.result(f"{words} --updates 2 --checkpoint state --time-boundary open")
        assert resumed["plaquettes"] == whole["plaquettes"]

    def test_a_pion_falls_on_both_sides_of_its_source_and_vanishes_on_the_boundaries(self):
        self.result(f"{QUENCHED} --time-boundary open --out links.openqcd")
        words = f"solve --gauge links.openqcd {QUARKS}"
        assert self.result(words)["source_time"] == 1
        assert "lies on the boundary t=7" in self.error(f"{words} --source-position 0,0,0,7")
        found = self.result(f"{words} --source-position 0,0,0,3")
        pion, masses = found["pion"], found["effective_mass"]
        assert [value == 0 for value in pion] == [t in (4, 5) for t in range(8)]
        assert [mass is None for mass in masses] == [t in (3, 4, 5) for t in range(8)]
        assert_close([masses[1], masses[7]], [math.log(pion[1] / pion[2]), math.log(pion[0] / pion[7])], 1e-14)

    def test_the_slices_add_up_to_the_whole(self):
        self.result(f"{QUENCHED} --time-boundary open --out links.openqcd")
        found = self.result("measure links.openqcd --flow-time 0.1")
        slices = found["slices"]
        spatial = [row["spatial_plaquette"] for row in slices]
        weighted = sum(spatial) - (spatial[0] + spatial[-1]) / 2 + sum(row["temporal_plaquette"] for row in slices[:-1])
        assert_close([found["plaquette"]], [weighted / 14], 1e-14)
        assert slices[-1]["temporal_plaquette"] is None
        assert_close([found["topological_charge"]], [sum(row["topological_charge"] for row in slices)], 1e-12)
        assert_close([found["flowed_energy"]], [sum(row["flowed_energy"] for row in slices[2:6]) / 4], 1e-14)


if __name__ == "__main__":
    unittest.main()
