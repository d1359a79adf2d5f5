"""Writes the package's type stubs beside its compiled module: those of the module itself, and of the keywords."""

import argparse
import importlib
import pathlib
import sys

HEAD = """# Generated from the library's tables of options.
from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict
"""

TYPES = {
    "integer": "int",
    "real": "float",
    "integers": "Sequence[int]",
    "reals": "Sequence[float]",
    "words": "str | Sequence[str]",
    "path": "str | PathLike[str]",
    "text": "str",
}


def annotation(kind: str, choices: list[str]) -> str:
    if kind != "choice":
        return TYPES[kind]
    literals = [repr(choice) for choice in choices] + [choice for choice in choices if choice.lstrip("-").isdigit()]
    return f"Literal[{', '.join(literals)}]{' | bool' if 'on' in choices else ''}"


def keywords(tables: dict[str, list[tuple[str, ...]]]) -> str:
    """A TypedDict for each table, so that "gauge output" gives GaugeOutputOptions."""
    text = HEAD
    for subject, rows in tables.items():
        text += f"\nclass {subject.title().replace(' ', '')}Options(TypedDict, total=False):\n"
        for key, kind, choices, _, default, meaning in rows:
            text += f"    {key}: {annotation(kind, choices.split('|'))} | None\n"
            text += f"    {meaning + (f' The default is {default}.' if default else '')!r}\n"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=pathlib.Path)
    package = parser.parse_args().package
    # The module is imported on its own, since the package needs NumPy and a build does not.
    sys.path.insert(0, str(package))
    core = importlib.import_module("_core")
    (package / "_keywords.pyi").write_text(keywords(core.option_tables()))
    stub = importlib.import_module("nanobind.stubgen").StubGen(core, quiet=True)
    stub.put(core)
    (package / "_core.pyi").write_text(stub.get())


if __name__ == "__main__":
    main()
