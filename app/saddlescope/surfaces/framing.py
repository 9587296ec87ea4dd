"""A first view, start and learning rates for a surface that came without them. Each choice counts as work."""

import math

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.formula.linear import eigen, norm
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.surface import Point, View, lattice, sides, within

PLAIN_REACH = 3.0
"""Half the side of a plain view."""
_HESSIAN_COST = 4
"""Second derivatives, as a multiple of the cost of a gradient."""
_VISIBLE_STEP = 0.08
"""The longest first step of gradient descent, as a share of the view's side."""
_START_PLACES = np.array([(0.15, 0.8), (0.85, 0.8), (0.8, 0.15), (0.2, 0.15), (0.6, 0.62), (0.42, 0.55), (0.55, 0.4)])


def floored(value: float) -> float:
    """Down to 1, 2 or 5 times a power of ten."""
    power = math.floor(math.log10(value))
    return max(step for digit in (1, 2, 5) if (step := float(f"{digit}e{power}")) <= value * (1 + 1e-9))


def tidy(value: float, side: float) -> float:
    return round(float(value), 1 - math.floor(math.log10(side / 2))) + 0.0


def view_around(centre: Floats, reach: Floats) -> View:
    return tuple(tidy(c + sign * r, r) for c, r in zip(centre, reach, strict=True) for sign in (-1, 1))


def plain_view(dimension: int, start: Point | None) -> View:
    farthest = max(map(abs, start or (0,)))
    return view_around(np.zeros(dimension), np.full(dimension, max(PLAIN_REACH, 1.25 * farthest)))


def middle(places: Floats) -> Floats:
    return np.asarray(places.min(axis=0) / 2 + places.max(axis=0) / 2)


def evened(reach: Floats) -> Floats:
    """Equal units on both axes, unless that wastes most of the picture."""
    return np.full(len(reach), reach.max()) if reach.max() < 4 * reach.min() else reach


def view_holding(view: View, start: Point) -> View:
    """Widened if it must be. `start` may be empty."""
    if not start or within(view, np.array(start), -0.05):
        return view
    corners = np.vstack([np.reshape(view, (-1, 2)).T, start])
    return view_around(middle(corners), evened(0.58 * np.ptp(corners, axis=0)))


def first_start(surface: FormulaSurface, view: View) -> Point:
    """The first of a few places that is inside the domain and on a slope."""
    shape = surface.landscape
    shares = np.roll(_START_PLACES, -3 if surface.rows else 0, axis=0)  # a fit's valley runs through the first
    places = np.array(view[::2]) + shares[:, : surface.dimension] * sides(view)
    places = np.array([list(map(tidy, place, sides(view))) for place in places])
    limits.check_work(2 * surface.point_work * len(places))
    loss, slope = surface.sample([shape.checked_loss, norm(shape.gradient)], places)
    inside = np.isfinite(loss)
    sloping = inside & np.isfinite(slope) & (slope > 0)
    return tuple(places[np.argmax(sloping if sloping.any() else inside)].tolist())


@cached(lambda _: 0)
def first_rates(surface: FormulaSurface, view: View, start: Point) -> tuple[float, ...]:
    """For gd, momentum, rmsprop and adam: stable at heights below the start, with steps that can be seen."""
    shape = surface.landscape
    points = np.vstack([start, lattice(view, 16 if surface.cost < 1e5 else 4)[1]])
    limits.check_work(2 * _HESSIAN_COST * surface.point_work * len(points))
    loss, slope, *curvatures = surface.sample(
        [shape.checked_loss, norm(shape.gradient), *eigen(shape.hessian)[0]], points
    )
    below = ~(loss > loss[0]) & np.isfinite(loss)
    if not (surface.rows or shape.outside.fixed):  # the ground beyond a pole is no concern of the run
        lines = np.linspace(points[0], points, 24)[1:]
        below &= ~(surface.losses(lines.reshape(-1, len(start))).reshape(len(lines), -1) > loss[0]).any(axis=0)

    def typical_peak(values: Floats) -> float:
        values = np.where(np.isfinite(values), abs(values), 0.0)
        return max(values[0], np.quantile(values[below], 0.9) if below.any() else 0.0, 1e-200)

    side = float(sides(view).min())
    rate = min(1 / max(map(typical_peak, curvatures)), _VISIBLE_STEP * side / typical_peak(slope))
    rate = rate if 1e-150 < rate < 1e150 else 0.1
    return floored(rate), floored(rate / 3), floored(side / 100), floored(side / 25)
