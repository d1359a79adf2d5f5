"""Gauge fields: their links, files, updates, observables and forces."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy

from ._arrays import Array, Arrays, address_of, links_form
from ._field import Keeping
from ._handle import OnLattice, checked, collective, layout_handle, optional_handle
from ._lattice import Coordinates, Lattice, Layout, colours, coordinates
from ._library import core
from ._numbers import Reals, c_double, c_numbers
from ._options import Path, c_text, words

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import (
        FatteningOptions,
        FileOptions,
        FlowOptions,
        GaugeActionOptions,
        GaugeFixingOptions,
        GaugeOptions,
        GaugeOutputOptions,
        GaugeUpdateOptions,
        SmearingOptions,
    )


class FieldStrength(NamedTuple):
    """The mean energy density and the topological charge, both from the clover leaves."""

    energy: float
    charge: float


class FixedGauge(NamedTuple):
    """A gauge field g(x) U_mu(x) g(x + mu)^dagger, and the transformation g as [t][z][y][x][row][column]."""

    gauge: Gauge
    transformation: Array


def file_dims(path: Path) -> Coordinates:
    """The extents (x, y, z, t) of a gauge file."""
    dims = numpy.zeros(4, numpy.intc)
    checked(core.ql_file_dims, c_text(path, "path"), dims)
    return coordinates(dims)


class Gauge(OnLattice[core.Gauge]):
    """A gauge field. Plain links are [t][z][y][x][mu][row][column], with mu from x to t.

    Operators that were made from it see every later change of its links.
    """

    def __init__(
        self,
        lattice: Lattice,
        links: Arrays | None = None,
        *,
        layout: Layout | None = None,
        **options: Unpack[GaugeOptions],
    ) -> None:
        super().__init__(lattice, core.Gauge(), core.ql_gauge_destroy)
        self._create(core.ql_gauge_create, lattice, core.Lattice, options)
        if links is not None:
            self.set_links(links, layout=layout)

    @classmethod
    def read(cls, path: Path, lattice: Lattice | None = None, **options: Unpack[FileOptions]) -> Gauge:
        """Reads a NERSC, MILC, ILDG, SciDAC, openQCD or DDalphaAMG file, by default onto a new lattice."""
        gauge = cls(Lattice(file_dims(path)) if lattice is None else lattice)
        gauge.load(path, **options)
        return gauge

    @collective
    def load(self, path: Path, **options: Unpack[FileOptions]) -> None:
        """Replaces the links by those of a file."""
        self._turns.call(core.ql_gauge_read, self._open, c_text(path, "path"), words(options))

    @collective
    def write(self, path: Path, **options: Unpack[GaugeOutputOptions]) -> None:
        """Writes the links as ILDG, NERSC, MILC or openQCD."""
        self._turns.call(core.ql_gauge_write, self._open, c_text(path, "path"), words(options))

    @collective
    def set_links(self, links: Arrays, *, layout: Layout | None = None) -> None:
        """Replaces the links by a copy of these."""
        address = links_form(self, layout).input(links, "links")
        self._turns.call(core.ql_gauge_import, self._open, layout_handle(layout), address)

    @collective
    def links(self, *, out: Arrays | None = None, layout: Layout | None = None) -> Array:
        """A copy of the links."""
        links, address = links_form(self, layout).output(out)
        self._turns.call(core.ql_gauge_export, self._open, layout_handle(layout), address)
        return links

    @collective
    def heatbath(self, **options: Unpack[GaugeUpdateOptions]) -> None:
        """Updates the links by heat-bath and overrelaxation. A field with no links starts from unit ones."""
        self._turns.call(core.ql_gauge_heatbath, self._open, words(options))

    @collective
    def smear(self, *, out: Gauge | None = None, **options: Unpack[SmearingOptions]) -> Gauge:
        """The field after stout or APE smearing. `out` may be this field."""
        return self._mapped(core.ql_gauge_smear, out, options)

    @collective
    def flow(self, *, out: Gauge | None = None, **options: Unpack[FlowOptions]) -> Gauge:
        """The field after the Wilson flow. `out` may be this field."""
        return self._mapped(core.ql_gauge_flow, out, options)

    @collective
    def fix(self, *, out: Gauge | None = None, **options: Unpack[GaugeFixingOptions]) -> FixedGauge:
        """The field in Coulomb or Landau gauge, with its transformation. `out` may be this field."""
        g = numpy.zeros((*self.lattice.local_dims[::-1], colours(), colours()), numpy.complex128)
        fixed = FixedGauge(Gauge(self.lattice) if out is None else out, g)
        with Keeping(fixed):
            target = self._sibling(fixed.gauge, core.Gauge, "out")
            self._turns.call(core.ql_gauge_fix, target, self._open, words(options), address_of(g))
        return fixed

    @collective
    def fatten(
        self, *, out: Gauge | None = None, long: Gauge | None = None, **options: Unpack[FatteningOptions]
    ) -> Gauge:
        """A weighted sum of the staples. `long` gets the products of three links in a row."""
        naik = optional_handle(long, core.Gauge, "long")
        return self._mapped(lambda fat, thin, text: core.ql_gauge_fatten(fat, naik, thin, text), out, options)

    @collective
    def plaquette(self) -> float:
        """The mean of Re tr P / N."""
        mean = numpy.zeros(())
        self._turns.call(core.ql_gauge_plaquette, self._open, mean)
        return float(mean)

    @collective
    def field_strength(self) -> FieldStrength:
        """The mean energy density and the topological charge."""
        energy, charge = numpy.zeros(()), numpy.zeros(())
        self._turns.call(core.ql_gauge_field_strength, self._open, energy, charge)
        return FieldStrength(float(energy), float(charge))

    @collective
    def action(self, **options: Unpack[GaugeActionOptions]) -> float:
        """The value of a gauge action."""
        value = numpy.zeros(())
        self._turns.call(core.ql_gauge_action, self._open, words(options), None, value, None)
        return float(value)

    @collective
    def force(
        self, *, out: Arrays | None = None, layout: Layout | None = None, **options: Unpack[GaugeActionOptions]
    ) -> Array:
        """The force F of a gauge action S, so that dU/dt = P U and dP/dt = -F conserve S - sum tr P^2."""
        force, address = links_form(self, layout).output(out)
        self._turns.call(core.ql_gauge_action, self._open, words(options), layout_handle(layout), None, address)
        return force

    @collective
    def loops(self, weights: Mapping[str, float]) -> float:
        """The sum over sites and loops of weight (1 - Re tr loop / N), as for `{"xyXY": 1}`. Capitals step back."""
        value = numpy.zeros(())
        self._loops(weights, None, value, None)
        return float(value)

    @collective
    def loops_force(
        self, weights: Mapping[str, float], *, out: Arrays | None = None, layout: Layout | None = None
    ) -> Array:
        """The force of `loops`."""
        force, address = links_form(self, layout).output(out)
        self._loops(weights, layout, None, address)
        return force

    @collective
    def clover_force(self, tensor: Array, *, out: Arrays | None = None, layout: Layout | None = None) -> Array:
        """The force of the sum of Re tr(X Q) over sites and planes, where Q is the sum of the four clover leaves.

        `tensor` holds the anti-Hermitian X as [t][z][y][x][xy, xz, xt, yz, yt, zt][row][column], whatever the layout.
        """
        shape = (*self.lattice.local_dims[::-1], 6, colours(), colours())
        matrices = address_of(c_numbers(tensor, numpy.complex128, shape, "tensor"))
        force, address = links_form(self, layout).output(out)
        self._turns.call(core.ql_gauge_clover_force, self._open, layout_handle(layout), address, matrices)
        return force

    @collective
    def update(self, step: float, momenta: Arrays, *, layout: Layout | None = None) -> None:
        """Sets each link U to exp(step P) U, where P is the traceless anti-Hermitian part of its momentum."""
        address = links_form(self, layout).input(momenta, "momenta")
        self._turns.call(core.ql_gauge_update, self._open, layout_handle(layout), c_double(step, "step"), address)

    @collective
    def reunitarise(self) -> float:
        """Projects each link to SU(N), and returns the most that any entry has changed."""
        change = numpy.zeros(())
        self._turns.call(core.ql_gauge_reunitarise, self._open, change)
        return float(change)

    def _mapped(
        self,
        function: Callable[[core.Gauge, core.Gauge, bytes], None],
        out: Gauge | None,
        options: Mapping[str, object],
    ) -> Gauge:
        if out is None:
            out = Gauge(self.lattice)
        self._turns.call(function, self._sibling(out, core.Gauge, "out"), self._open, words(options))
        return out

    def _loops(
        self, weights: Mapping[str, float], layout: Layout | None, value: Reals | None, force: int | None
    ) -> None:
        loops = c_text(" ".join(weights), "a loop")
        factors = c_numbers(list(weights.values()), numpy.float64, (None,), "weights")
        self._turns.call(
            core.ql_gauge_loops, self._open, loops, len(factors), factors, layout_handle(layout), value, force
        )
