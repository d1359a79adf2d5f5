"""Checks that no code built for a wider CPU can leak into the rest of the library.

Arguments: a target's name, then its object files.
"""

import re
import subprocess
import sys

target, *objects = sys.argv[1:]
objects = [name for group in objects for name in group.split(";")]
assert objects

for name in objects:
    symbols = subprocess.check_output(["nm", "--defined-only", "--extern-only", name], text=True).splitlines()
    # Unoptimised objects name the unwinder's routine in a weak pointer, which is data.
    kinds = [line.split()[1] for line in symbols if "DW.ref." not in line and "__odr_asan" not in line]
    assert kinds in (["D"], ["R"]), f"{name} must export one table and nothing else: {symbols}"
    sections = subprocess.check_output(["objdump", "-h", name], text=True)
    assert ".init_array" not in sections or "asan" in "".join(symbols), f"{name} runs code at start-up"

    if target == "avx512":
        # Knights Landing has none of these: they need AVX-512 VL, DQ or BW.
        code = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", name], text=True)
        later = re.search(
            r"\b(kmov[bdq]|v(and|andn|or|xor)p[sd] .*zmm|v\w+p[sd] [^z\n]*[xy]mm(1[6-9]|[23]\d)\b[^z\n]*$)",
            code,
            re.MULTILINE,
        )
        assert not later, f"{name} uses {later.group(0)}"
