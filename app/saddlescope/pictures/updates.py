"""Layers for one update of a run: its gradient and move, and its batch's own surface."""

import math

import numpy as np

from saddlescope.analysis.steps import Step
from saddlescope.arrays import Floats, rounded
from saddlescope.pictures.frame import Frame, isolines
from saddlescope.pictures.layers import Beside, Dash, Label, Layer, Lines
from saddlescope.pictures.points import mark
from saddlescope.surfaces.surface import Point, View, lattice
from saddlescope.text import Message, spell

_ARROW = 0.22
"""How long a short move is magnified to look, as a share of the picture."""
_TANGENT = 1 / 7
_LINE = 0.06
"""The height of a line of text, as a share of the picture."""
_BATCH_LEVELS = (1.5, 6, 11, 16, 21, 26)


def _number(value: float) -> str:
    return spell(rounded(value, 4))


def tangent_layers(
    step: Step, loss: float, frame: Frame, *, moved: bool, rate: float | None, color: str
) -> list[Layer]:
    """With one parameter: the tangent before the step and, once it has `moved`, the move under it."""
    (x,), (slope,), (move,) = step.theta.tolist(), step.gradient.tolist(), step.move.tolist()
    left, right = frame.edges[:2]
    offsets = _TANGENT * (right - left) * np.array([-1.0, 1.0])
    share = (x - left) / (right - left)
    to_the_right = slope > 0 if 0.35 < share < 0.65 else share < 0.5  # near an edge, room comes first
    side: Beside = "right" if to_the_right else "left"
    line = _LINE * float(frame.unit[1])
    line = line if to_the_right == (slope > 0) else -line  # the words stand clear of the tangent
    with np.errstate(all="ignore"):
        layers: list[Layer] = [Lines(name="tangent", x=x + offsets, y=loss + slope * offsets, width=1.8, color="up")]
    text = f"{Message('page.slope')} {_number(slope)}"
    layers.append(Label(name="tangent label", x=x, y=loss - 2 * line, text=text, side=side, color="up"))
    if not moved:
        return layers
    product = ""
    if rate is not None and math.isclose(move, -rate * slope, rel_tol=1e-9):
        product = f"−{_number(rate)} × {f'({_number(slope)})' if slope < 0 else _number(slope)} = "
    across, up = frame.arrows(np.array([x, loss]), np.array([x + move, loss]))
    text = f"{Message('page.move')} {product}{_number(move)}"
    layers.append(Lines(name="move", x=across, y=up, width=2.4, color=color))
    layers.append(Label(name="move label", x=x, y=loss - line, text=text, side=side, color=color))
    return layers


def step_layers(step: Step, frame: Frame, color: str) -> list[Layer]:
    """With two parameters. The carried-over move and the new part are tip to tail, at one magnification."""
    origin, carried = step.theta, np.zeros(2) if step.carried is None else step.carried
    longest = float(frame.looks(np.array([step.move, carried])).max())
    if not longest < math.inf:
        return []
    zoom = rounded(max(1.0, _ARROW / longest), 1) if longest > 1e-300 else 1.0
    tip, bend = origin + zoom * step.move, origin + zoom * carried
    downhill = origin + frame.scaled(-step.gradient, 0.7 * _ARROW)
    middle = np.nanmean([origin, tip, bend, downhill], axis=0)

    def arrow(
        name: str, ends: tuple[Floats, Floats], text: str, color: str, width: float = 2, dash: Dash = "solid"
    ) -> list[Layer]:
        """Its name stands at the tip of an arrow from the origin, and else beside it, away from the others."""
        x, y = frame.arrows(*ends)
        place = ends[1] if name in ("gradient", "move") else (ends[0] + ends[1]) / 2
        return [
            Lines(name=name, x=x, y=y, width=width, dash=dash, color=color),
            Label(
                name=f"{name} label",
                x=place[0],
                y=place[1],
                text=text,
                side=frame.side_towards(place - middle),
                color=color,
            ),
        ]

    move = f"{Message('page.move')} ×{spell(zoom)}" if zoom > 1 else str(Message("page.move"))
    layers = arrow("gradient", (origin, downhill), "−g", "up", dash="dot")
    layers += arrow("move", (origin, tip), move, color, width=3)
    if carried.any():
        layers += arrow("carried", (origin, bend), str(Message("page.carried")), "down")
        layers += arrow("fresh", (bend, tip), str(Message("page.fresh")), "up")
    return layers


def batch_layers(heights: Floats, view: View, color: str) -> list[Layer]:
    """`heights` is the batch's surface on a grid over the view: level indices, or with one parameter losses."""
    ticks = lattice(view, heights.shape[1])[0]
    planar = len(ticks) == 2
    x, y = isolines(ticks[0], ticks[1], heights, _BATCH_LEVELS) if planar else (ticks[0], heights[0])
    dash: Dash = "solid" if planar else "dash"
    legend = Message("page.batch_loss")
    return [Lines(name="batch", x=x, y=y, width=1.3, dash=dash, color=color, opacity=0.55, legend=legend)]


def batch_minimum_layers(place: Point, loss: float, color: str) -> list[Layer]:
    dot = mark("batch minimum", place, loss, symbol="minimum", size=8, color=color, legend=None)
    text = str(Message("page.batch_minimum"))
    return [dot, Label(name="batch minimum label", x=dot.x[0], y=dot.y[0], text=text, side="top", color=color)]
