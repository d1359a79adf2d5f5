"""Runs the built command. ctest names it, and the MPI launcher, in the environment."""

import json
import os
import pathlib
import shlex
import subprocess
import tempfile
import unittest

COMMAND = os.environ["QUARKLINE_COMMAND"]
SKIPPED = 77


def run(words, *, prefix=()):
    arguments = shlex.split(words) if isinstance(words, str) else words
    return subprocess.run([*prefix, COMMAND, *arguments], capture_output=True, text=True, timeout=600, check=False)


def result(words, *, prefix=()):
    done = run(f"{words} --json", prefix=prefix)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def error(words, *, prefix=()):
    """The one line that a failing command prints."""
    done = run(words, prefix=prefix)
    assert done.returncode > 0
    assert done.stdout == ""
    lines = [line for line in done.stderr.splitlines() if line.startswith("quarkline: ") and "warning" not in line]
    assert len(lines) == 1, done.stderr
    return lines[0]


class InFolder(unittest.TestCase):
    """Runs the command in a fresh folder for each test."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.there = ["env", "-C", folder.name]

    def result(self, words):
        return result(words, prefix=self.there)

    def error(self, words):
        return error(words, prefix=self.there)


def mpirun(ranks):
    return [*shlex.split(os.environ["QUARKLINE_MPIRUN"]), str(ranks)]


def assert_close(found, expected, tolerance):
    assert len(found) == len(expected)
    for a, b in zip(found, expected, strict=True):
        assert abs(a - b) <= tolerance * abs(b), (found, expected)
