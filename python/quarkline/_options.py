"""Turns keywords into the "key=value" words of the C API, which alone judges them."""

import numbers
import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy

from ._errors import InvalidArgumentError
from ._library import core

Path = str | os.PathLike[str]


class Option(NamedTuple):
    """One row of a table of options."""

    values: str
    default: str
    meaning: str


def options() -> dict[str, dict[str, Option]]:
    """The keywords of every call, by subject and key, as in `options()["solver"]["tolerance"]`."""
    return {subject: {row[0]: Option(*row[3:]) for row in rows} for subject, rows in core.option_tables().items()}


def c_text(text: Path, name: str) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InvalidArgumentError(f"{name} holds a NUL character")
    return encoded


def c_key(key: str) -> bytes:
    if not re.fullmatch(r"\w+", key):
        raise InvalidArgumentError(f"{key!r} is not the name of an option")
    return key.encode()


def _spelling(key: str, value: object) -> str:
    if isinstance(value, numpy.ndarray):
        value = value.tolist()
    if isinstance(value, bool | numpy.bool_):
        return "on" if value else "off"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Sequence):
        return ",".join(_spelling(key, item) for item in value)
    raise TypeError(f"{key} is a {type(value).__name__}, but must be a real number, a word, a path or a list of these")


def _word(key: str, value: object) -> bytes:
    # Within quotes nothing can begin another option. The C API has no way to escape the quote itself.
    text = _spelling(key, value)
    quote = "'" if '"' in text else '"'
    if quote in text:
        raise InvalidArgumentError(f"{key} holds both ' and \", but an option can hold only one kind of quote")
    return c_key(key) + c_text(f"={quote}{text}{quote}", key)


def words(keywords: Mapping[str, object]) -> bytes:
    """A keyword that is None counts as not given."""
    return b" ".join(_word(key, value) for key, value in keywords.items() if value is not None)
