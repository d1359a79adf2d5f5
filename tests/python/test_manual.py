"""The package's page of the manual: its examples run, and it names all that there is."""

import pathlib
import re
import unittest

import quarkline as ql

PAGE = (pathlib.Path(__file__).parents[2] / "docs/python.md").read_text()


class Manual(unittest.TestCase):
    def test_the_examples_run_one_after_another(self):
        examples = re.findall(r"^[`~]{3}python\n(.*?)^[`~]{3}$", PAGE, re.MULTILINE | re.DOTALL)
        assert len(examples) > 1
        exec("".join(examples), {})

    def test_every_method_function_and_exception_is_named_and_has_help(self):
        classes = (ql.Lattice, ql.Layout, ql.Gauge, ql.Operator, ql.Matrix, ql.Solver, ql.Field)
        members = {name: getattr(kind, name) for kind in classes for name in dir(kind) if not name.startswith("_")}
        results = {name for name in ql.__all__ if hasattr(getattr(ql, name), "_fields")}
        members |= {name: getattr(ql, name) for name in set(ql.__all__) - results}
        for name, member in members.items():
            if callable(member):
                assert re.search(rf"`(ql\.)?{name}`", PAGE), name
                assert member.__doc__, name


if __name__ == "__main__":
    unittest.main()
