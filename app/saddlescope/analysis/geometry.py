"""What a rule drew in one step, and the loss along its line search."""

from dataclasses import dataclass

import numpy as np

from saddlescope.analysis.batches import surface_of_step
from saddlescope.analysis.motion import length
from saddlescope.arrays import FloatRows, Floats
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.text import Message, catalog

MOST_DRAWINGS = 200
_CURVE_POINTS = 161
_BEYOND = 1.3
"""A search is charted to this many times its farthest trial,"""
_FARTHEST = 6
"""but to no more than this many times its step, or that would be lost in a corner."""
_ON_THE_LINE = 1e-6


@dataclass(frozen=True)
class Shape:
    kind: str
    """`point`, `polygon`, `circle`, `model` or `search`."""
    values: FloatRows
    """Its points; its radius; its matrix; or its direction."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """The loss at theta + a*p."""

    a: Floats
    loss: Floats
    trials: Floats
    """Each a that was tried, in order."""
    trial_losses: Floats
    taken: float
    slope: float
    """At a = 0, as the rule saw it."""
    armijo: Floats | None
    """The line that the loss must not be above."""
    flat_enough: Floats | None
    """The loss where the slope meets Wolfe's condition, and NaN elsewhere."""


@dataclass(frozen=True, kw_only=True)
class Geometry:
    shapes: list[Shape]
    said: list[Message | str]
    search: Search | None
    hessian: FloatRows | None
    """The true one, where the rule draws a model."""


def _search(
    surface: FormulaSurface, theta: Floats, gradient: Floats, move: Floats, given: Floats, points: Floats
) -> Search:
    direction, (c1, c2) = given[: len(theta)], given[len(theta) :][:2]
    unit, size = direction / length(direction), length(direction)
    offsets = points - theta
    aside = np.linalg.norm(offsets - np.outer(offsets @ unit, unit), axis=1)
    on_the_line = aside <= _ON_THE_LINE * np.linalg.norm(offsets, axis=1) + 1e-15 * length(theta)
    trials, taken = offsets[on_the_line] @ unit / size, float(move @ unit / size)
    farthest = min(_BEYOND * trials.max(initial=taken), _FARTHEST * taken if taken > 0 else np.inf)
    a = np.linspace(0, max(farthest, 2 * taken) or 1.0, _CURVE_POINTS)
    shape, slope = surface.landscape, float(gradient @ direction)
    loss, *slopes = surface.sample([shape.checked_loss, *shape.gradient], theta + np.outer(a, direction))
    return Search(
        a=a,
        loss=loss,
        trials=trials,
        trial_losses=surface.losses(points[on_the_line]),
        taken=taken,
        slope=slope,
        armijo=None if np.isnan(c1) else loss[0] + c1 * slope * a,
        flat_enough=None if np.isnan(c2) else np.where(abs(direction @ slopes) <= c2 * abs(slope), loss, np.nan),
    )


def _spoken(text: str) -> Message | str:
    key = f"said.{text.replace(' ', '_')}"
    return Message(key) if key in catalog("en") else text


def geometry_of(runner: RuleRunner, step: int, theta: Floats, gradient: Floats, move: Floats) -> Geometry | None:
    commands, side = runner.recurrence.rule.drawings, len(theta)
    if not commands:
        return None
    shapes, said, searches = [], [], []
    for row in runner.drawings(step, MOST_DRAWINGS):
        command, numbers = commands[int(row[0])], row[1:]
        sizes = {"circle": (1, 1), "model": (side, side), "search": (1, side)}
        rows, columns = sizes.get(command.word, (len(command.arguments), side))
        if command.word == "say":
            said.append(_spoken(command.text))
        else:
            shapes.append(Shape(command.word, numbers[: rows * columns].reshape(rows, columns)))
        if command.word == "search" and 0 < length(numbers[:side]) < np.inf:
            searches.append(numbers)
    surface = surface_of_step(runner, step)
    points = np.array([shape.values[0] for shape in shapes if shape.kind == "point"]).reshape(-1, side)
    modelled = any(shape.kind == "model" for shape in shapes)
    return Geometry(
        shapes=shapes,
        said=said,
        search=_search(surface, theta, gradient, move, searches[-1], points) if searches else None,
        hessian=surface.jet(theta).hessian[0] if modelled else None,
    )
