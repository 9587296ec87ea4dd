"""Layers for what a rule draws: its trial points, line, circle, polygon and quadratic model."""

from dataclasses import replace

import numpy as np

from saddlescope.analysis.geometry import Geometry
from saddlescope.analysis.motion import length
from saddlescope.analysis.steps import Step
from saddlescope.arrays import Floats
from saddlescope.pictures.frame import Frame, isolines, joined
from saddlescope.pictures.layers import Beside, Dash, Label, Layer, Lines, Marks
from saddlescope.surfaces.surface import Surface, within
from saddlescope.text import Message

_SIDE = 121
_MODEL_REACH = 2.5
"""A model is drawn this many times as far as the step, its circle or its lowest point."""
_MOST_NUMBERED = 6
_SAME_MATRIX = 1e-9


def _of_kind(geometry: Geometry, kind: str) -> list[Floats]:
    return [shape.values for shape in geometry.shapes if shape.kind == kind and np.isfinite(shape.values).all()]


def _model_lines(step: Step, matrix: Floats, reach: float, loss: float, frame: Frame) -> Floats:
    """Contours through the step's start and below it; with one parameter, the parabola."""
    along = np.linspace(-reach, reach, _SIDE)
    if len(step.theta) == 1:
        return np.array([step.theta + along, loss + step.gradient * along + matrix[0] * along**2 / 2])
    offsets = np.stack(np.meshgrid(along, along), axis=-1)
    rises = offsets @ step.gradient + np.einsum("...i,ij,...j", offsets, matrix, offsets) / 2
    seen = within(frame.edges, (step.theta + offsets).reshape(-1, 2)).reshape(rises.shape)
    disc = (np.hypot(*offsets.T) <= reach) & seen
    lowest = rises[disc].min(initial=0)
    return isolines(step.theta[0] + along, step.theta[1] + along, rises, [0, 0.3 * lowest, 0.75 * lowest], where=disc)


def _models(step: Step, geometry: Geometry, frame: Frame, loss: float) -> list[Layer]:
    if not (models := _of_kind(geometry, "model")) or geometry.hessian is None:
        return []
    matrix, true, radii = models[-1], geometry.hessian, [circle.item() for circle in _of_kind(geometry, "circle")]
    to_the_bottom = length(np.linalg.pinv(matrix) @ np.nan_to_num(step.gradient))
    reach = min(_MODEL_REACH * max(radii or [to_the_bottom, length(step.move)]), float(frame.unit[0]))
    if not reach > 1e-9 * abs(step.theta).max():
        return []
    looks: list[tuple[str, Floats, str, Dash]] = [("model_of_rule", matrix, "taylor", "solid")]
    if abs(matrix - true).max() > _SAME_MATRIX * abs(true).max():
        looks.append(("true_model", true, "mark", "dash"))
    layers: list[Layer] = []
    for name, each, ink, dash in looks:
        x, y = _model_lines(step, each, reach, loss, frame)
        layers.append(Lines(name=name, x=x, y=y, width=1.3, color=ink, dash=dash, legend=Message(f"page.{name}")))
    return layers


def _outlines(step: Step, geometry: Geometry, planar: bool) -> dict[str, list[Floats]]:
    """For each layer of lines, their points."""
    angles = np.linspace(0, 2 * np.pi, 97)
    rim = np.column_stack([np.cos(angles), np.sin(angles)])[:, : len(step.theta)]
    polygons = [np.vstack([corners, corners[:1]]) for corners in _of_kind(geometry, "polygon")]
    outlines = {
        "circle": [step.theta + radius * rim for radius in _of_kind(geometry, "circle")],
        "move": [np.array([step.theta, step.theta + step.move])] if planar and not polygons else [],
        "earlier_polygons": polygons[:-1],
        "polygon": polygons[-1:],
    }
    if geometry.search and (directions := _of_kind(geometry, "search")) and planar:
        farthest = geometry.search.trials.max(initial=geometry.search.a[-1])
        outlines["search"] = [step.theta + np.outer([0, farthest], directions[-1][0])]
    return {name: lines for name, lines in outlines.items() if lines}


def _labels(kind: str, texts: list[str], places: Floats, color: str, side: Beside = "top") -> list[Layer]:
    named = {text: place for text, place in zip(texts, places, strict=True) if text}
    return [Label(name=f"{kind} {text}", x=x, y=y, text=text, side=side, color=color) for text, (x, y) in named.items()]


def geometry_layers(step: Step, geometry: Geometry, surface: Surface, frame: Frame, color: str) -> list[Layer]:
    def seen(points: Floats) -> Floats:
        """With one parameter, a point lies on the curve."""
        return points if frame.planar else np.column_stack([points[:, 0], surface.losses(points)])

    layers = _models(step, geometry, frame, float(surface.losses(step.theta[None])[0]))
    outlines = _outlines(step, geometry, frame.planar)
    for name, lines in outlines.items():
        x, y = joined(map(seen, lines))
        legend = Message(f"page.{name}") if "polygon" in name and "earlier_polygons" in outlines else None
        line = Lines(name=name, x=x, y=y, width=2, color=color, legend=legend)
        if name in ("search", "earlier_polygons"):
            line = replace(line, width=1.3, dash="dash")
        elif name == "circle" and not frame.planar:
            line = replace(line, width=9, opacity=0.3)
        layers.append(line)
    if polygon := next((shape for shape in geometry.shapes if shape.kind == "polygon"), None):
        layers += _labels("corner", [name[:8] for name in polygon.names], seen(polygon.values), color)
    if points := _of_kind(geometry, "point"):
        trials, legend = np.vstack(points), Message("page.trial_points")
        (x, y), loss = seen(trials).T, surface.losses(trials)
        layers.append(
            Marks(name="trials", x=x, y=y, loss=loss, symbol="minimum", size=6.5, color="down", legend=legend)
        )
        if 1 < len(trials) <= _MOST_NUMBERED:
            layers += _labels("trial", [str(i + 1) for i in range(len(trials))], seen(trials), "down")
    return layers + _labels("said", [", ".join(map(str, geometry.said[:3]))], seen(step.theta[None]), color, "bottom")


def box_around(step: Step, geometry: Geometry) -> Floats:
    """The low and the high edge, along each axis, of the step and what it drew."""
    points = [step.theta, step.theta + step.move, *_of_kind(geometry, "polygon")]
    points += [step.theta + sign * radius[0] for radius in _of_kind(geometry, "circle") for sign in (-1, 1)]
    if geometry.search and (directions := _of_kind(geometry, "search")):
        points.append(step.theta + geometry.search.a[-1] * directions[-1])
    else:
        points += _of_kind(geometry, "point")
    corners = np.vstack(points)
    return np.column_stack([corners.min(axis=0), corners.max(axis=0)]).ravel()
