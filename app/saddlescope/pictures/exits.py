"""Arrows to the runs that have left a figure. The page draws its own, since they move between steps."""

from collections.abc import Iterable

import numpy as np

from saddlescope.pictures.frame import Frame
from saddlescope.pictures.layers import Layer, Lines, Trail
from saddlescope.surfaces.surface import within

_INSET, _LENGTH = 0.012, 0.07
"""As shares of the picture."""


def _exit(trail: Trail, frame: Frame) -> list[Layer]:
    points = trail.samples.points.T
    points = points[np.isfinite(points).all(axis=1)]
    seen = np.flatnonzero(within(frame.edges, points))
    if not len(points) or len(points) - 1 in seen:
        return []
    edges = np.reshape(frame.edges, (2, 2))
    start, goal = points[seen[-1] : seen[-1] + 2] if len(seen) else (edges.mean(axis=1), points[-1])
    way = frame.scaled(goal - start, 1.0)
    with np.errstate(all="ignore"):
        reach = np.nanmin(abs((np.where(way > 0, edges[:, 1], edges[:, 0]) - start) / way), initial=np.inf)
        tip = start + (reach - _INSET) * way
    x, y = frame.arrows(tip - _LENGTH * way, tip, head=0.035)
    name = f"exit of {trail.name}"
    return [Lines(name=name, x=x, y=y, width=3.2, color=trail.color, opacity=trail.opacity, panes=trail.panes)]


def exit_layers(trails: Iterable[Trail], frame: Frame) -> list[Layer]:
    """For each trail that ends beyond a picture of two parameters, an arrow where it last left."""
    return [layer for trail in trails for layer in _exit(trail, frame)] if frame.planar else []
