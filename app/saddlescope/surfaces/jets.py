"""The loss and its first two derivatives at points, and Newton's method. One kernel serves both."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.formula.graph import Node, named, where
from saddlescope.formula.linear import dot, eigen, norm
from saddlescope.native.kernel import Kernel, Program, kernel_bytes
from saddlescope.surfaces.landscape import Landscape
from saddlescope.surfaces.surface import Point, Surface

_CLOSE = named("@close")
_ROUNDING = 1e-14


class Jet(NamedTuple):
    """The first axis of each array runs over the points."""

    point: Floats
    loss: Floats
    gradient: Floats
    hessian: Floats
    eigenvalues: Floats
    eigenvectors: Floats
    step: Floats
    """The length of the Newton step from there."""


def _newton_step(shape: Landscape) -> list[Node]:
    """Along a curve of critical points, where slope and curvature are both rounding noise, it stays put."""
    values, vectors = eigen(shape.hessian)
    rows, sizes = [shape.hessian[i : i + len(values)] for i in range(len(values))], []
    for value, vector in zip(values, vectors, strict=True):
        weights = [abs(part) for part in vector]
        terms = dot([u * v for i, u in enumerate(weights) for v in weights[i:]], [abs(h) for h in shape.hessian])
        slope = dot(vector, shape.gradient)
        drift = dot(weights, [dot([abs(h) for h in row], [abs(x) for x in shape.position]) for row in rows])
        noise = 100 * drift + dot(weights, [abs(g) for g in shape.gradient])
        idle = (abs(value) <= _ROUNDING * terms) & (abs(slope) <= _ROUNDING * noise)
        sizes.append(where(idle, 0, slope / value))
    on_it = norm(shape.gradient) <= 0
    return [where(on_it, 0, dot(sizes, row)) for row in zip(*vectors, strict=True)]


@cached(kernel_bytes)
def _kernel(shape: Landscape, of_data: bool) -> Kernel:
    step = _newton_step(shape)
    values, vectors = eigen(shape.hessian)
    square = shape.hessian if len(values) == 1 else [shape.hessian[i] for i in (0, 1, 1, 2)]
    length = where(abs(shape.checked_loss) < math.inf, norm(step), math.nan)
    results = [*shape.position, shape.checked_loss, *shape.gradient, *square, *values, *sum(vectors, ()), length]
    updates = {axis: axis - move for axis, move in zip(shape.position, step, strict=True)}
    updates |= {named(f"@result{i}"): root for i, root in enumerate(results)}
    return Kernel(
        Program(
            updates,
            stop=where(length > _CLOSE + 1e-15 * norm(shape.position), 0, 1),
            across_rows=True,
            kind="points" if of_data else "brief",
        )
    )


def newton(surface: Surface, points: Floats | Sequence[Point], steps: int, close: float = 0.0) -> Jet:
    """Where up to `steps` steps lead from each point. A step shorter than `close` is the last."""
    d = surface.dimension
    starts = np.asarray(points, float).reshape(-1, d)
    out = surface.run(
        _kernel(surface.landscape, bool(surface.rows)), starts, steps + 1, surface.uniforms | {_CLOSE.name: close}
    ).T
    h, e = 2 * d + 1, 2 * d + 1 + d * d
    return Jet(
        out[:, :d], out[:, d], out[:, d + 1 : h], out[:, h:e].reshape(-1, d, d),
        out[:, e : e + d], out[:, e + d : -1].reshape(-1, d, d), out[:, -1],
    )  # fmt: skip


def jet(surface: Surface, points: Floats | Sequence[Point]) -> Jet:
    return newton(surface, points, 0)
