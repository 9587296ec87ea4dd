"""A landscape with its constants and rows: both a surface to draw and an objective to minimise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.formula.evaluate import Tape
from saddlescope.formula.graph import NODE_BYTES, Node, named
from saddlescope.formula.rows import FIRST_ROW, ROW_COUNT
from saddlescope.native.kernel import Kernel, Program, kernel_bytes
from saddlescope.surfaces.jets import CLOSE, newton_kernel, read_jets
from saddlescope.surfaces.landscape import Landscape
from saddlescope.surfaces.losses import Model
from saddlescope.surfaces.objective import Jet, Objective, Points
from saddlescope.surfaces.rows import Rows
from saddlescope.work import checkpoint, in_parallel

SLICE = 20_000_000
"""Instructions between two checkpoints."""
NUMPY_OPERATOR = 25.0
"""numpy spends about as long on an operator as native lanes spend on this many instructions."""


@cached(kernel_bytes)
def _point_kernel(position: tuple[Node, ...], roots: tuple[Node, ...]) -> Kernel:
    results = {named(f"@result{i}"): root for i, root in enumerate(roots)}
    return Kernel(Program({name: name for name in position} | results, across_rows=True))


@cached(lambda tape: NODE_BYTES * len(tape))
def tape_of(*roots: Node) -> Tape:
    return Tape(roots)


@dataclass(frozen=True)
class FormulaSurface(Objective):
    landscape: Landscape
    constants: tuple[tuple[str, float], ...] = ()
    rows: Rows | None = None
    model: Model | None = None
    """With the rows, what the landscape was made from."""

    @property
    def convex(self) -> bool:
        """Proved, from a model that is linear in its parameters."""
        return self.model is not None and self.model.is_linear

    @property
    def cache_key(self) -> tuple[object, ...]:
        return self.landscape.cache_key, self.constants, self.rows.sha256 if self.rows else None

    @property
    def dimension(self) -> int:
        return len(self.landscape.axes)

    @property
    def cost(self) -> int:
        return self.landscape.cost * (len(self.rows) if self.rows else 1)

    @property
    def point_work(self) -> float:
        return self.cost / 2 if self.rows else NUMPY_OPERATOR * self.cost

    @cached_property
    def uniforms(self) -> dict[str, float]:
        batch = {FIRST_ROW.name: 0.0, ROW_COUNT.name: float(len(self.rows))} if self.rows else {}
        return dict(self.constants) | batch

    def losses(self, points: Floats) -> Floats:
        return np.asarray(self.sample([self.landscape.checked_loss], points)[0])

    def loss(self, point: Floats) -> float:
        return float(self.losses(point[None])[0])

    def gradient(self, point: Floats) -> Floats:
        return self.sample(self.landscape.gradient, point[None])[:, 0]

    def hessian_times(self, point: Floats, vector: Floats) -> Floats:
        return np.asarray(self.jet(point).hessian[0] @ vector)

    def newton(self, points: Points, steps: int, close: float = 0.0) -> Jet:
        starts = np.asarray(points, float).reshape(-1, self.dimension)
        kernel = newton_kernel(self.landscape, bool(self.rows))
        return read_jets(self.run(kernel, starts, steps + 1, self.uniforms | {CLOSE.name: close}).T, self.dimension)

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
            checkpoint()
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
