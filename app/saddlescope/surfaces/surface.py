"""A landscape with its constants and rows: the thing that has numbers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.formula.evaluate import Tape
from saddlescope.formula.graph import NODE_BYTES, Node, named
from saddlescope.formula.rows import FIRST_ROW, ROW_COUNT
from saddlescope.native.emitter import WIDTH
from saddlescope.native.kernel import Kernel, Program, kernel_bytes, padded
from saddlescope.surfaces.landscape import Landscape
from saddlescope.work import checkpoint, in_parallel

View = tuple[float, ...]
Point = tuple[float, ...]
SLICE = 20_000_000
"""Instructions between two checkpoints."""


@dataclass(frozen=True)
class Rows:
    sha256: str
    """Of the x column and then the y column, as little-endian doubles."""
    padded: Floats = field(compare=False, repr=False)

    @staticmethod
    def of(x: Sequence[float] | Floats, y: Sequence[float] | Floats) -> "Rows":
        columns = np.array([x, y], "<f8")
        return Rows(hashlib.sha256(columns.data).hexdigest(), padded(list(columns)))

    @property
    def cache_key(self) -> str:
        return self.sha256

    def __len__(self) -> int:
        return int(self.padded.shape[1]) - WIDTH

    @property
    def x(self) -> Floats:
        return self.padded[0, : len(self)]

    @property
    def y(self) -> Floats:
        return self.padded[1, : len(self)]


@cached(kernel_bytes)
def _point_kernel(position: tuple[Node, ...], roots: tuple[Node, ...]) -> Kernel:
    results = {named(f"@result{i}"): root for i, root in enumerate(roots)}
    return Kernel(Program({name: name for name in position} | results, across_rows=True))


@cached(lambda tape: NODE_BYTES * len(tape))
def tape_of(*roots: Node) -> Tape:
    return Tape(roots)


@dataclass(frozen=True)
class Surface:
    landscape: Landscape
    constants: tuple[tuple[str, float], ...] = ()
    rows: Rows | None = None
    convex: bool = False

    @property
    def cache_key(self) -> tuple[object, ...]:
        return self.landscape.cache_key, self.constants, self.rows.sha256 if self.rows else None

    @property
    def dimension(self) -> int:
        return len(self.landscape.axes)

    @property
    def cost(self) -> int:
        return self.landscape.cost * (len(self.rows) if self.rows else 1)

    @cached_property
    def uniforms(self) -> dict[str, float]:
        batch = {FIRST_ROW.name: 0.0, ROW_COUNT.name: float(len(self.rows))} if self.rows else {}
        return dict(self.constants) | batch

    def natively(self, roots: Sequence[Node], points: Floats) -> Floats:
        """A row for each root and a column for each point, with the bits that a run would get."""
        return self.run(_point_kernel(self.landscape.position, tuple(roots)), points, 1, self.uniforms)

    def run(self, kernel: Kernel, points: Floats, steps: int, uniforms: dict[str, float]) -> Floats:
        """Start a one-lane kernel at each point. Returns its state, without the position."""
        state = np.empty((len(kernel.state), len(points)))
        state[: self.dimension] = points.T
        rows = self.rows.padded if self.rows else None
        packed, span = kernel.pack(uniforms), max(1, SLICE // (self.cost * steps))
        if 0 < len(points) <= span:
            kernel.run(state, steps, packed, rows=rows)
        else:
            in_parallel(
                lambda first: kernel.run(state[:, first : first + span], steps, packed, rows=rows),
                range(0, len(points), span),
            )
        return state[self.dimension :]

    def sample(self, roots: Sequence[Node], points: Floats) -> Floats:
        """Like `natively`, but a formula needs no compiling."""
        if self.rows:
            return self.natively(roots, points)
        tape, values = tape_of(*roots), np.empty((len(roots), len(points)))
        span = 8192
        for first in range(0, len(points), span):
            checkpoint()
            names: dict[str, Any] = dict(zip(self.landscape.axes, points[first : first + span].T.copy(), strict=True))
            for row, value in zip(values, tape.values(self.uniforms | names), strict=True):
                row[first : first + span] = value
        return values


def sides(view: View) -> Floats:
    return np.subtract(view[1::2], view[::2], dtype=float)


def within(view: View, points: Floats, slack: float = 0.0) -> Any:
    margin = slack * sides(view)
    return ((points >= np.array(view[::2]) - margin) & (points <= np.array(view[1::2]) + margin)).all(axis=-1)


def lattice(view: View, size: int) -> tuple[list[Floats], Floats]:
    """Evenly spaced values of each axis, edges included, and all their points, row by row."""
    ticks = [np.linspace(lo, hi, size) for lo, hi in zip(view[::2], view[1::2], strict=True)]
    return ticks, np.array([axis.ravel() for axis in np.meshgrid(*ticks)]).T
