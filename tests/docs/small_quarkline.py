"""Stands in for the command, and gives it the same words with sizes that take no time."""

import os
import sys

words = sys.argv[1:]
for flag, small in {"--lattice": "4x4x4x4", "--updates": "2", "--discard": "0"}.items():
    if flag in words:
        words[words.index(flag) + 1] = small
if words[0] in ("bench", "tune"):
    words += ["--seconds", "0", "--lattice", "4x4x4x4"]
elif words[0] == "solve":
    words += ["--tolerance", "1e-3", *(["--updates", "2"] if "--beta" in words else [])]
os.execv(os.environ["QUARKLINE_COMMAND"], ["quarkline", *words])
