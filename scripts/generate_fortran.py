#!/usr/bin/env python3
"""Derives the Fortran module, the Fortran 77 symbols and their include file from quarkline.h.

With --check it writes nothing, and fails if one of the three files is out of date.
"""

import argparse
import dataclasses
import pathlib
import re
import string
import sys
import textwrap

ROOT = pathlib.Path(__file__).resolve().parents[1]
NOTICE = "Generated from quarkline.h by scripts/generate_fortran.py."

# What a C type does not tell, by the name of the parameter.
MAY_BE_NULL = {"ranks", "coords", "extent", "origin", "tolerances", "difference", "options", "function", "change"}
# These may be NULL only in the function that is named with them.
MAY_BE_NULL_IN = {
    "ql_eigensolve": {"vectors"},
    "ql_site_log_det": {"force"},
    "ql_gauge_action": {"value", "force"},
    "ql_gauge_loops": {"value", "force"},
    "ql_force_finish": {"clover_force"},
    "ql_gauge_fix": {"transformation"},
}
COMPLEX = {"gammas", "a", "b", "result"}
ARRAYS = COMPLEX | {"values"}
# The interface of each kind of callback in the module, and its type in a Fortran 77 symbol.
CALLBACKS = {"log": ("ql_log_subroutine", "LogSubroutine"), "interrupt": ("ql_interrupt_function", "InterruptFunction")}


@dataclasses.dataclass(frozen=True)
class Parameter:
    """How one C parameter appears in each of the two interfaces. Empty means not at all."""

    name: str
    dummy: str  # its declaration in the module's procedure
    bound: str  # that in the bind(C) interface
    actual: str  # what the first passes to the second
    plain: str  # its C++ declaration in the Fortran 77 symbol
    plain_actual: str  # what that passes to the C function
    is_text: bool = False  # Fortran 77 passes its length after all other arguments
    local: str = ""
    after: str = ""  # a statement of the module's procedure that follows the call


@dataclasses.dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[Parameter]


def handle(kind: str, name: str, intent: str) -> Parameter:
    dummy = f"type({kind}), intent({intent}) :: {name}"
    if intent == "out":
        return Parameter(name, dummy, f"type(c_ptr) :: {name}", f"{name}%pointer", f"{kind}** {name}", name)
    bound = f"type(c_ptr), value :: {name}"
    if intent == "in":
        return Parameter(name, dummy, bound, f"{name}%pointer", f"{kind}* const* {name}", f"*{name}")
    return Parameter(name, dummy, bound, f"taken({name}%pointer)", f"{kind}** {name}", f"taken({name})")


def numbers(c_type: str, name: str, length: str, may_be_null: bool) -> Parameter:
    kind = "integer(c_int)" if "int" in c_type else "real(c_double)"
    if c_type in ("int", "double"):
        dummy = f"{kind}, intent(in) :: {name}"
        return Parameter(name, dummy, f"{kind}, value :: {name}", name, f"const {c_type}* {name}", f"*{name}")
    is_input = c_type.startswith("const")
    shape = f"({length})" if length else "(*)" if is_input or name in ARRAYS else ""
    attributes = ["complex(c_double_complex)" if name in COMPLEX else kind, f"intent({'in' if is_input else 'out'})"]
    declaration = f"{', '.join(attributes + ['optional'] * may_be_null)} :: {name}{shape}"
    passed = f"unless_negative({name})" if is_input and may_be_null else name
    return Parameter(name, declaration, declaration, name, f"{c_type} {name}", passed)


def parameter(text: str, function: str) -> Parameter:
    match = re.fullmatch(r"(.*?) ?(\w+)(?:\[(\d+)\])?", text.strip())
    assert match, text
    name, length = match[2], match[3] or ""
    c_type = match[1] + "*" * bool(length)
    may_be_null = name in MAY_BE_NULL | MAY_BE_NULL_IN.get(function, set())
    optional = ", optional" * may_be_null

    if found := re.fullmatch(r"(?:const )?(ql_\w+)(\*\*?)", c_type):
        return handle(found[1], name, "out" if found[2] == "**" else "inout" if function.endswith("_destroy") else "in")
    if re.fullmatch(r"int|double|(const )?(int|double)\*", c_type):
        return numbers(c_type, name, length, may_be_null)
    # The library calls a relay, and the application's own procedure travels as its context.
    if found := re.fullmatch(r"ql_(log|interrupt)_function", c_type):
        kind = found[1]
        interface, plain = CALLBACKS[kind]
        dummy = f"procedure({interface}){optional} :: {name}"
        bound = f"type(c_funptr), value :: {name}"
        return Parameter(name, dummy, bound, f"{kind}_relay({name})", f"{plain} {name}", f"relay_{kind}")
    if (c_type, name) == ("void*", "context"):
        passed = f"{function.removeprefix('ql_lattice_set_')}_context(function)"
        return Parameter(name, "", "type(c_ptr), value :: context", passed, "", "reinterpret_cast<void*>(function)")
    if c_type in ("void*", "const void*"):
        declaration = f"type(*), intent({'in' if 'const' in c_type else 'inout'}){optional} :: {name}(*)"
        return Parameter(name, declaration, declaration, name, f"{c_type} {name}", name)
    if c_type == "const char*":
        dummy = f"character(*), intent(in){optional} :: {name}"
        bound = f"character(kind=c_char), intent(in) :: {name}(*)"
        passed = f"TrimmedText({name}, {name}_length).c_str()"
        return Parameter(name, dummy, bound, f"to_c({name})", f"const char* {name}", passed, is_text=True)
    if c_type == "const char**":
        dummy = f"character(:), allocatable, intent(out) :: {name}"
        passed = f"TextResult({name}, {name}_length).target()"
        return Parameter(
            name, dummy, f"type(c_ptr) :: {name}", "text%pointer", f"char* {name}", passed, is_text=True,
            local="type(c_text) :: text", after=f"call from_c(text%pointer, {name})",
        )  # fmt: skip
    sys.exit(f"{function}: there is no Fortran form for '{text.strip()}'")


def code_of(header: str) -> str:
    return re.sub(r"\s+", " ", re.sub(r"/\*.*?\*/|#[^\n]*", "", (ROOT / "include" / header).read_text(), flags=re.S))


def declarations(code: str) -> list[tuple[str, str, str]]:
    return re.findall(r"QL_API (.*?) (ql_\w+)\((.*?)\);", code)


def listed(first: str, items: list[str], last: str, indent: int, continuation: str = " &") -> list[str]:
    """A statement with a list in it, broken between the items."""
    text = first + ", ".join(items).replace(" ", "\0").replace(",\0", ", ") + last.replace(" ", "\0")
    lines = textwrap.wrap(text, 116, initial_indent=" " * indent, subsequent_indent=" " * (indent + 4))
    return [line.replace("\0", " ") + continuation * (line is not lines[-1]) for line in lines]


def procedure(function: Function) -> list[str]:
    name, parameters = function.name, function.parameters
    c_name = name.replace("ql_", "c_", 1)
    kind = "subroutine" if function.result == "void" else "function"
    c_type = {"int": "integer(c_int) ", "void": "", "const char*": "type(c_ptr) "}[function.result]
    result, result_type, before, after = {
        "int": (" result(status)", "integer(c_int) :: status", "status = ", ""),
        "void": ("", "", "call ", ""),
        "const char*": (" result(text)", "character(:), allocatable :: text", "call from_c(", ", text)"),
    }[function.result]
    variables = [*(p.dummy for p in parameters), result_type, *(p.local for p in parameters)]
    return [
        *listed(f"{kind} {name}(", [p.name for p in parameters if p.dummy], f"){result}", 2),
        *(f"    {variable}" for variable in variables if variable),
        "    interface",
        *listed(f"{c_type}{kind} {c_name}(", [p.name for p in parameters], f') bind(C, name="{name}")', 6),
        "        import",
        *(f"        {p.bound}" for p in parameters),
        f"      end {kind}",
        "    end interface",
        *listed(f"{before}{c_name}(", [p.actual for p in parameters], f"){after}", 4),
        *(f"    {p.after}" for p in parameters if p.after),
        f"  end {kind}",
    ]


def module(constants: list[tuple[str, str]], handles: list[str], functions: list[Function]) -> str:
    public = [f"  integer(c_int), parameter, public :: {name} = {value}" for name, value in constants]
    for name in handles:
        public += ["", f"  type, public :: {name}", "    type(c_ptr) :: pointer = c_null_ptr", "  end type"]
    public += ["", *listed("public :: ", [function.name for function in functions], "", 2)]
    return string.Template((ROOT / "scripts/quarkline.f90.in").read_text()).substitute(
        notice=NOTICE,
        declarations="\n".join(public),
        procedures="\n\n".join("\n".join(procedure(function)) for function in functions),
    )


def plain_symbol(function: Function) -> list[str]:
    parameters = function.parameters
    call = f"{function.name}({', '.join(p.plain_actual for p in parameters)})"
    result, statement = {
        "int": (["int* status"], f"*status = guarded(__func__, [&] {{ return {call}; }});"),
        "void": ([], f"{call};"),
        "const char*": (["char* text", "std::size_t text_length"], f"pad_into(text, text_length, {call});"),
    }[function.result]
    lengths = [f"std::size_t {p.name}_length" for p in parameters if p.is_text]
    arguments = [p.plain for p in parameters if p.plain] + result + lengths
    head = listed(f"QL_API void {function.name.removesuffix('_f')}_(", arguments, ") {", 0, continuation="")
    return [*head, *listed(statement, [], "", 2, continuation=""), "}", ""]


def plain_symbols(functions: list[Function]) -> str:
    start = [f"// {NOTICE}", "// clang-format off", '#include "api/fortran77.hpp"', ""]
    start += ["using namespace ql::api::fortran77;", "", 'extern "C" {', ""]
    return "\n".join([*start, *(line for function in functions for line in plain_symbol(function)), "}", ""])


def include_file(constants: list[tuple[str, str]]) -> str:
    lines = ["! Constants for Fortran 77, in either source form.", f"! {NOTICE}"]
    for kind, name, value in [("INTEGER*8", "QL_PLAIN", "0"), *(("INTEGER", *constant) for constant in constants)]:
        lines += [f"      {kind} {name}", f"      PARAMETER ({name} = {value})"]
    return "\n".join([*lines, ""])


def generated() -> dict[str, str]:
    code = code_of("quarkline.h")
    constants = re.findall(r"(QL_\w+) = (\d+)", code)
    functions = [
        Function(name, result, [parameter(text, name) for text in parameters.split(",") if text != "void"])
        for result, name, parameters in declarations(code)
    ]
    for _, name, _ in declarations(code_of("quarkline_mpi.h")):
        if all(function.name != f"{name}_f" for function in functions):
            sys.exit(f"{name} needs a twin {name}_f in quarkline.h that takes a Fortran communicator")
    return {
        "include/quarkline.f90": module(constants, re.findall(r"typedef struct (\w+)", code), functions),
        "include/quarkline.inc": include_file(constants),
        "api/fortran77.cpp": plain_symbols(functions),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    for name, text in generated().items():
        if not check:
            (ROOT / name).write_text(text)
        elif (ROOT / name).read_text() != text:
            sys.exit(f"{name} differs from what quarkline.h gives: run scripts/generate_fortran.py")


if __name__ == "__main__":
    main()
