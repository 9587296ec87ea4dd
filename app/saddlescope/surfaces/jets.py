"""The kernel that gives a formula's jets, and takes Newton steps on it."""

import math
from itertools import accumulate

from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.formula.graph import Node, named, where
from saddlescope.formula.linear import dot, eigen, norm
from saddlescope.native.kernel import Kernel, Program, kernel_bytes
from saddlescope.surfaces.landscape import Landscape
from saddlescope.surfaces.objective import ROUNDING, Jet

CLOSE = named("@close")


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
        idle = (abs(value) <= ROUNDING * terms) & (abs(slope) <= ROUNDING * noise)
        sizes.append(where(idle, 0, slope / value))
    on_it = norm(shape.gradient) <= 0
    return [where(on_it, 0, dot(sizes, row)) for row in zip(*vectors, strict=True)]


@cached(kernel_bytes)
def newton_kernel(shape: Landscape, of_data: bool) -> Kernel:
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
            stop=where(length > CLOSE + 1e-15 * norm(shape.position), 0, 1),
            across_rows=True,
            kind="points" if of_data else "brief",
        )
    )


def read_jets(results: Floats, dimension: int) -> Jet:
    """`results` has a row for each point, with the kernel's results in its columns."""
    widths = [dimension, 1, dimension, dimension**2, dimension, dimension**2, 1]
    point, loss, gradient, hessian, values, vectors, step = (
        results[:, end - width : end] for end, width in zip(accumulate(widths), widths, strict=True)
    )
    square = (-1, dimension, dimension)
    return Jet(point, loss[:, 0], gradient, hessian.reshape(square), values, vectors.reshape(square), step[:, 0])
