"""Layers for what a rule draws: its trial points, line, circle, polygon and quadratic model."""

import numpy as np

from saddlescope.analysis.geometry import Geometry
from saddlescope.analysis.motion import length
from saddlescope.analysis.steps import Step
from saddlescope.arrays import Floats
from saddlescope.pictures.frame import Frame, isolines, joined
from saddlescope.pictures.layers import Dash, Label, Layer, Lines, Marks
from saddlescope.surfaces.surface import Surface
from saddlescope.text import Message

_SIDE = 121
_MODEL_REACH = 2.5
"""A model is drawn this many times as far as the step, its circle or its lowest point."""
_MOST_NUMBERED = 6
_SAME_MATRIX = 1e-9


def _of_kind(geometry: Geometry, kind: str) -> list[Floats]:
    return [shape.values for shape in geometry.shapes if shape.kind == kind and np.isfinite(shape.values).all()]


def _model_lines(step: Step, matrix: Floats, reach: float, loss: float) -> Floats:
    """Contours through the step's start and below it; with one parameter, the parabola."""
    along = np.linspace(-reach, reach, _SIDE)
    if len(step.theta) == 1:
        return np.array([step.theta + along, loss + step.gradient * along + matrix[0] * along**2 / 2])
    offsets = np.stack(np.meshgrid(along, along), axis=-1)
    rises = offsets @ step.gradient + np.einsum("...i,ij,...j", offsets, matrix, offsets) / 2
    disc = np.hypot(*offsets.T) <= reach
    lowest = rises[disc].min()
    return isolines(step.theta[0] + along, step.theta[1] + along, rises, [0, 0.75 * lowest], where=disc)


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
        x, y = _model_lines(step, each, reach, loss)
        layers.append(Lines(name=name, x=x, y=y, width=1.3, color=ink, dash=dash, legend=Message(f"page.{name}")))
    return layers


def geometry_layers(step: Step, geometry: Geometry, surface: Surface, frame: Frame, color: str) -> list[Layer]:
    def seen(points: Floats) -> Floats:
        """With one parameter, a point lies on the curve."""
        return points if frame.planar else np.column_stack([points[:, 0], surface.losses(points)])

    layers = _models(step, geometry, frame, float(surface.losses(step.theta[None])[0]))
    angles = np.linspace(0, 2 * np.pi, 97)
    rim = np.column_stack([np.cos(angles), np.sin(angles)])[:, : len(step.theta)]
    outlines = {"circle": [step.theta + radius * rim for radius in _of_kind(geometry, "circle")]}
    polygons = [np.vstack([corners, corners[:1]]) for corners in _of_kind(geometry, "polygon")]
    outlines["move"] = [np.array([step.theta, step.theta + step.move])] if not polygons and frame.planar else []
    outlines |= {"earlier polygons": polygons[:-1], "polygon": polygons[-1:]}
    if geometry.search and (directions := _of_kind(geometry, "search")) and frame.planar:
        farthest = geometry.search.trials.max(initial=geometry.search.a[-1])
        outlines["search"] = [step.theta + np.outer([0, farthest], directions[-1][0])]
    for name, lines in outlines.items():
        if lines:
            x, y = joined(map(seen, lines))
            dash: Dash = "dash" if name in ("search", "earlier polygons") else "solid"
            layers.append(Lines(name=name, x=x, y=y, width=2 if dash == "solid" else 1.3, dash=dash, color=color))
    if points := _of_kind(geometry, "point"):
        trials = np.vstack(points)
        x, y = seen(trials).T
        legend = Message("page.trial_points")
        layers.append(
            Marks(
                name="trials",
                x=x,
                y=y,
                loss=surface.losses(trials),
                symbol="minimum",
                size=6.5,
                color="down",
                legend=legend,
            )
        )
        if 1 < len(trials) <= _MOST_NUMBERED:
            layers += [
                Label(name=f"trial {i + 1}", x=x[i], y=y[i], text=str(i + 1), side="top", color="down")
                for i in range(len(x))
            ]
    if geometry.said:
        ((x0, y0),), text = seen(step.theta[None]), ", ".join(map(str, geometry.said[:3]))
        layers.append(Label(name="said", x=x0, y=y0, text=text, side="bottom", color=color))
    return layers


def extent(step: Step, geometry: Geometry) -> Floats:
    """The low and the high edge, along each axis, of the step and what it drew."""
    points = [step.theta, step.theta + step.move, *_of_kind(geometry, "polygon")]
    points += [step.theta + sign * radius[0] for radius in _of_kind(geometry, "circle") for sign in (-1, 1)]
    if geometry.search and (directions := _of_kind(geometry, "search")):
        points.append(step.theta + geometry.search.a[-1] * directions[-1])
    else:
        points += _of_kind(geometry, "point")
    corners = np.vstack(points)
    return np.column_stack([corners.min(axis=0), corners.max(axis=0)]).ravel()
