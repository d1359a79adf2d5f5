"""Stands in for the command, and gives it the same words with sizes that take no time."""

import importlib.util
import os
import sys

words = sys.argv[1:]
SMALL = {"--lattice": "4x4x4x4", "--updates": "2", "--save-every": "1", "--discard": "0"}
for flag, small in (SMALL | {word: "1,1" for word in words if word.startswith("--fit-")}).items():
    if flag in words:
        words[words.index(flag) + 1] = small
if "--plot" in words and not importlib.util.find_spec("matplotlib"):
    del words[words.index("--plot") : words.index("--plot") + 2]
if words[0] in ("bench", "tune"):
    words += ["--seconds", "0", "--lattice", "4x4x4x4"]
elif words[0] in ("solve", "spectrum"):
    words += ["--tolerance", "1e-3", *(["--updates", "2"] if "--beta" in words else [])]
os.execv(os.environ["QUARKLINE_COMMAND"], ["quarkline", *words])
