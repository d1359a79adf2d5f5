"""Keywords, their type stubs, and the exceptions that bad ones raise."""

import ast
import pathlib
import pickle
import re
import subprocess
import sys
import unittest

import numpy
from command import InFolder, result
from formulas import DIMS, LINKS, SITES, assert_near, noise

import quarkline as ql

PACKAGE = pathlib.Path(ql.__file__).parent
PSI = noise(*SITES, 4, 3)

# mypy must refuse the lines that are marked, and no others.
TYPED_PROGRAM = """\
import quarkline as ql
gauge = ql.Gauge(ql.Lattice((4, 4, 4, 4), pin=False), reunitarise="on")
op = ql.Operator(gauge, action="clover", kappa=0.13, csw=1, boundary=(1, 1, 1, -1))
x = ql.Solver(op, tolerance=1e-10, precision=32).solve(op.zeros())
field: ql.Field = op @ ql.Field(op, x.conj())
ql.Operator(gauge, action="clover", kapa=0.13)  # refused
ql.Operator(gauge, action="overlap")  # refused
ql.Solver(op, tolerance="tight")  # refused
ql.Solver(gauge)  # refused
gauge.heatbath(beta=6, updates=1.5)  # refused
ql.smear(op, x, width=2, step=10)  # refused
"""


class Keywords(InFolder):
    def setUp(self):
        super().setUp()
        self.gauge = ql.Gauge(ql.Lattice(DIMS), LINKS)

    def test_the_tables_and_the_stubs_are_those_of_the_command(self):
        tables = result("options")
        assert ql.options() == {
            subject: {row["key"]: (row["values"], row["default"], row["help"]) for row in rows}
            for subject, rows in tables.items()
        }
        classes = [node for node in ast.parse((PACKAGE / "_keywords.pyi").read_text()).body if hasattr(node, "bases")]
        typed = [[line.target.id for line in node.body if isinstance(line, ast.AnnAssign)] for node in classes]
        assert sorted(typed) == sorted([row["key"] for row in rows] for rows in tables.values())
        source = "".join(path.read_text() for path in PACKAGE.glob("*.py"))
        assert set(re.findall(r"Unpack\[(\w+)\]", source)) == {node.name for node in classes}

    def test_a_type_checker_knows_the_keywords(self):
        (self.folder / "program.py").write_text(TYPED_PROGRAM)
        said = subprocess.run(
            [sys.executable, "-m", "mypy", "--strict", "program.py"], cwd=self.folder, capture_output=True, text=True
        ).stdout
        marked = {number for number, line in enumerate(TYPED_PROGRAM.splitlines(), 1) if "# refused" in line}
        assert {int(number) for number in re.findall(r"^program.py:(\d+): error", said, re.M)} == marked, said

    def test_values_of_any_natural_type_mean_the_same_to_the_last_bit(self):
        twist = (0.1, 1 / 3, 0, -2)
        first = ql.Operator(self.gauge, action="wilson", mass=0.1 + 0.2, twist=twist, mu=None)
        second = ql.Operator(self.gauge, action="wilson", mass=numpy.float64(0.1 + 0.2), twist=numpy.array(twist))
        third = ql.Operator(self.gauge, action="wilson", twist="0.1,1/3,0,-2")
        third.set(mass=0.1 + 0.2)
        assert (first @ PSI == second @ PSI).all()
        assert (first @ PSI == third @ PSI).all()
        assert_near(first.H @ ql.Solver(first, dagger=numpy.True_).solve(PSI), PSI, 1e-10)

    def test_a_value_cannot_bring_another_option(self):
        path = self.folder / "links"
        for label in ("a format=ildg", "a' format='ildg", 'a" format="ildg', "a, # b"):
            self.gauge.write(path, format="nersc", label=label)
            assert path.read_bytes().startswith(b"BEGIN_HEADER")
            assert label.encode() in path.read_bytes()
        for options in (
            {"mass": "0.1 mu=1"},
            {"mass": "0.1\" mu='1'"},
            {"mass": "0.1\0 mu=1"},
            {"mu=1 mass": 0.1},
            {"mass": 0.1, "twist": (0, 0, 0, "0 mu=1")},
        ):
            with self.subTest(options), self.assertRaises(ql.InvalidArgumentError):
                ql.Operator(self.gauge, action="wilson", **options)
        assert ql.Lattice(DIMS, backend="qpx", tuning=self.folder / "my backend=scalar").backend == "qpx"
        with self.assertRaisesRegex(ql.InvalidArgumentError, "NUL"):
            self.gauge.load(f"{path}\0.old")

    def test_an_error_has_the_message_and_the_status_of_the_library(self):
        with self.assertRaisesRegex(ValueError, "ql_operator_create: unknown operator option 'kapa'.*kappa") as caught:
            ql.Operator(self.gauge, action="wilson", kapa=0.1)
        assert caught.exception.status == 1
        assert str(pickle.loads(pickle.dumps(caught.exception))) == str(caught.exception)
        with self.assertRaisesRegex(ql.InvalidArgumentError, "csw"):
            ql.Operator(self.gauge, action="clover", mass=0.1) @ PSI
        with self.assertRaisesRegex(ql.InvalidArgumentError, "not finite"):
            ql.Operator(self.gauge, action="wilson", mass=0.1) @ (PSI * numpy.nan)
        with self.assertRaises(ql.SingularError):
            ql.Solver(ql.Operator(self.gauge, action="wilson", mass=-4)).solve(PSI)
        with self.assertRaises(OSError):
            ql.Gauge.read(self.folder / "absent \udcff")
        with self.assertRaisesRegex(TypeError, "mass is a complex"):
            ql.Operator(self.gauge, action="wilson", mass=1j)


if __name__ == "__main__":
    unittest.main()
