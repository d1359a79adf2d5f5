"""Holds NumPy arrays against the shape and the strides that the library will assume, before it gets their address."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard

import numpy
from numpy.typing import NDArray

from ._errors import InvalidArgumentError
from ._handle import Handle, layout_handle
from ._library import core
from ._numbers import c_int

Array = NDArray[numpy.complexfloating[Any, Any]]
# A layout with the option `separate` also takes a list.
Arrays = Array | Sequence[Array]


class Address(int):
    """The address of an array, or of a list of pointers. It keeps that memory alive."""

    owners: object


def address_of(array: NDArray[Any], also_kept: object = None) -> Address:
    address = Address(core.address_of(array))
    address.owners = array, also_kept
    return address


@dataclass(frozen=True)
class Form:
    """One argument of the C API: an array, or with `blocks` a list of that many arrays.

    Strides are in bytes. `slot_axis` is the axis that counts the fields or the directions, if one does.
    """

    dtype: numpy.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    blocks: int
    slot_axis: int | None

    @staticmethod
    def of(form: core.Form, has_slots: bool = True) -> Form:
        shape, strides = form.shape, form.strides
        if not has_slots and form.slot_axis is not None:
            del shape[form.slot_axis], strides[form.slot_axis]
        dtype = numpy.dtype(numpy.complex128 if form.bits == 64 else numpy.complex64)
        return Form(dtype, tuple(shape), tuple(strides), form.blocks, form.slot_axis if has_slots else None)

    @functools.cached_property
    def _block_bytes(self) -> int:
        return self.dtype.itemsize + sum((n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True))

    def zeros(self) -> Array:
        """A new array. The separate arrays of a list lie along a further first axis."""
        size, shape, strides = self._block_bytes, self.shape, self.strides
        if self.blocks:
            shape, strides = (self.blocks, *shape), (size, *strides)
        return numpy.ndarray(shape, self.dtype, numpy.zeros(size * max(self.blocks, 1), numpy.uint8), 0, strides)

    def input(self, value: object, name: str) -> Address:
        """Only an array whose strides are not those of the layout is copied."""
        if self._is_exactly(value):
            return address_of(value)
        blocks = [numpy.asarray(block) for block in self._blocks_of(value, name)]
        for block in blocks:
            self._require_kind(block, name)
        if not all(self._lies_right(block) for block in blocks):
            copies = self._blocks_of(self.zeros(), name)
            for copy, block in zip(copies, blocks, strict=True):
                copy[...] = block
            blocks = copies
        return self._address(blocks)

    def output(self, out: Any, name: str = "out") -> tuple[Array, Address]:  # noqa: ANN401
        """Returns `out`, or a new array if that is None, and its address."""
        if out is None:
            out = self.zeros()
            return out, self._address(self._blocks_of(out, name))
        blocks = self._blocks_of(out, name)
        for block in blocks:
            if not isinstance(block, numpy.ndarray):
                raise TypeError(f"{name} must be a NumPy array, and not a {type(block).__name__}")
            self._require_kind(block, name)
            if not block.flags.writeable:
                raise InvalidArgumentError(f"{name} is read-only")
            if not self._lies_right(block):
                raise InvalidArgumentError(
                    f"{name} must be aligned and have the layout's strides {self.strides}, but has {block.strides}"
                )
        return out, self._address(blocks)

    def _is_exactly(self, value: object) -> TypeGuard[Array]:
        """The usual case, which is worth a quick test because a small solve takes only milliseconds."""
        return (
            type(value) is numpy.ndarray
            and (value.shape, value.strides, value.dtype, 0) == (self.shape, self.strides, self.dtype, self.blocks)
            and value.flags.aligned
        )

    def _blocks_of(self, value: Any, name: str) -> list[Any]:  # noqa: ANN401
        if not self.blocks:
            return [value]
        blocks = list(value)
        if len(blocks) != self.blocks:
            raise InvalidArgumentError(
                f"the layout's option separate makes {name} a list of {self.blocks} arrays, but it has {len(blocks)}"
            )
        return blocks

    def _require_kind(self, block: NDArray[Any], name: str) -> None:
        if block.dtype != self.dtype:
            raise TypeError(f"{name} holds {block.dtype}, but the layout's precision needs {self.dtype}")
        if block.shape != self.shape:
            subject = f"an array of {name}" if self.blocks else name
            raise InvalidArgumentError(f"{subject} has the shape {block.shape}, but must have {self.shape}")

    def _lies_right(self, block: NDArray[Any]) -> bool:
        if block.strides == self.strides:
            return block.flags.aligned
        steps = zip(self.shape, self.strides, block.strides, strict=True)
        return block.flags.aligned and all(n == 1 or ours == theirs for n, ours, theirs in steps)

    def _address(self, blocks: list[NDArray[Any]]) -> Address:
        if not self.blocks:
            return address_of(blocks[0])
        return address_of(numpy.array([address_of(block) for block in blocks], numpy.uintp), blocks)


def links_form(owner: Handle[Any], layout: object) -> Form:
    """Of links, forces and momenta."""
    return Form.of(owner._turns.ask(core.link_form, owner._open, layout_handle(layout)))


class Spinors:
    """Arrays of one kind of spinor in one layout. A count of None means one spinor field with no axis to count it."""

    def __init__(self, owner: Handle[Any], layout: object, shape: core.FieldShape) -> None:
        self._owner, self._layout, self._shape = owner, layout_handle(layout), shape
        # A layout can change, but the plain forms are worth Keeping, since a small solve takes only milliseconds.
        self._forms = owner.lattice._plain_forms[shape.sites, shape.has_spin, shape.ls] if layout is None else {}

    def form(self, count: int | None) -> Form:
        if count not in self._forms:
            number = 1 if count is None else c_int(count, "count")
            form = self._owner._turns.ask(core.spinor_form, self._owner._open, self._layout, self._shape, number)
            self._forms[count] = Form.of(form, has_slots=count is not None)
        return self._forms[count]

    def count_of(self, value: Any) -> int | None:  # noqa: ANN401
        """How many fields the value seems to hold. Its form has yet to be checked."""
        one = self.form(1)
        if one.slot_axis is None:
            return max(len(value) // one.blocks, 1)
        first = value[0] if one.blocks and len(value) > 0 else value
        shape = first.shape if type(first) is numpy.ndarray else numpy.shape(first)
        return shape[one.slot_axis] if len(shape) == len(one.shape) else None

    def input(self, value: object, name: str) -> tuple[int | None, Address]:
        """The count and the address of any number of fields."""
        count = self.count_of(value)
        return count, self.form(count).input(value, name)

    def exactly(self, needed: int, value: object, name: str) -> Address:
        count, address = self.input(value, name)
        if (count or 1) != needed:
            raise InvalidArgumentError(f"{name} holds {count or 1} spinor field(s), but must hold {needed}")
        return address
