"""Linear algebra of one or two dimensions, as graphs."""

from collections.abc import Sequence
from functools import reduce

from saddlescope.formula.graph import ONE, Node, apply, where

Vector = tuple[Node, ...]


def dot(u: Sequence[Node], v: Sequence[Node]) -> Node:
    return reduce(Node.__add__, (a * b for a, b in zip(u, v, strict=True)))


def norm(v: Sequence[Node]) -> Node:
    """Scaled by a power of two where the squares would overflow or vanish."""
    size = reduce(Node.__add__, map(abs, v))
    if len(v) == 1:
        return size

    def factor(power: int) -> Node:
        return where(size > 1e150, 2.0**-power, where(size < 1e-150, 2.0**power, 1))

    scaled = [part * factor(600) for part in v]
    return apply("sqrt", dot(scaled, scaled)) * factor(-600)


def eigen(hessian: Sequence[Node]) -> tuple[Vector, tuple[Vector, ...]]:
    """Eigenvalues, ascending, and unit eigenvectors of a symmetric matrix given as its upper triangle."""
    if len(hessian) == 1:
        return (hessian[0],), ((ONE,),)
    a, b, c = hessian
    mean, half = 0.5 * (a + c), 0.5 * (a - c)
    radius = norm([half, b])
    far = where(mean < 0, mean - radius, mean + radius)
    near = where(apply("eq", far, 0), 0, a / far * c - b / far * b)  # by the determinant: no cancellation
    u = where(apply("eq", radius, 0), 1, where(half < 0, b, half + radius))
    v = where(half < 0, radius - half, b)
    u, v = u / norm([u, v]), v / norm([u, v])
    return (where(mean < 0, far, near), where(mean < 0, near, far)), ((-v, u), (u, v))
