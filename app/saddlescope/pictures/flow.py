"""Gradient flow as streamlines: the paths of gradient descent with a vanishing learning rate."""

from collections.abc import Callable

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.pictures.frame import Frame, joined
from saddlescope.pictures.layers import Lines
from saddlescope.surfaces.surface import within

SEEDS, STRIDES = 300, 130
_STRIDE = 0.01
"""As a share of the picture."""
_APART = 0.035
"""A line ends where it comes about this near another."""
_SHARPEST_TURN = 0.95
"""The cosine of a turn within half a stride. After a sharper one the stride no longer follows the flow."""
_EVEN_SPREAD = (0.7548776662, 0.5698402910)
"""Multiples of these fill a square evenly, however many are taken."""
_SHORTEST = 8
"""Strides."""


def _followed(gradients: Callable[[Floats], Floats], seeds: Floats, signs: Floats, frame: Frame) -> Floats:
    """By the midpoint rule, with a row for each stride. A line is NaN after its end."""

    def heading(points: Floats) -> Floats:
        way, alive = np.full(points.shape, np.nan), np.isfinite(points[:, 0])
        way[alive] = frame.scaled(signs[alive, None] * gradients(points[alive]), _STRIDE)
        return way

    rows, way = [seeds], heading(seeds)
    while len(rows) <= STRIDES and np.isfinite(way).any():
        stride = heading(rows[-1] + way / 2)
        points = rows[-1] + stride
        before, way = way, heading(points)
        smooth = (np.array([before, way]) * stride / frame.unit**2).sum(axis=2).min(
            axis=0
        ) > _SHARPEST_TURN * _STRIDE**2
        points[~(smooth & within(frame.edges, points))] = np.nan
        rows.append(points)
    return np.array(rows)


def streamlines(gradients: Callable[[Floats], Floats], frame: Frame) -> Lines:
    """`gradients` gives a row for each point, and NaN outside the domain."""
    low, high = np.reshape(frame.edges, (2, 2)).T
    seeds = low + (high - low) * ((np.outer(np.arange(SEEDS), _EVEN_SPREAD) + 0.37) % 1)
    both = _followed(gradients, np.vstack([seeds, seeds]), np.repeat([1.0, -1.0], SEEDS), frame)
    taken: set[tuple[float, ...]] = set()
    lines = []
    for uphill, downhill in zip(*np.split(both.transpose(1, 0, 2), 2), strict=True):
        halves, cells = [], set()
        for half in (uphill, downhill):
            own = list(map(tuple, np.floor(half[np.isfinite(half[:, 0])] / (_APART * frame.unit)).tolist()))
            free = next((i for i, cell in enumerate(own) if cell in taken), len(own))
            halves.append(half[:free])
            cells.update(own[:free])
        if len(line := np.vstack([halves[0][:0:-1], halves[1]])) >= _SHORTEST:
            lines.append(line)
            taken |= cells
    middles = np.array([line[len(line) // 2 - 3 :][[0, 3]] for line in lines]).reshape(-1, 2, 2)
    barbs = frame.arrows(middles[:, 0], middles[:, 1], head=0.014).reshape(2, -1, 7)[:, :, 3:].reshape(2, -1)
    x, y = np.hstack([joined(lines), barbs])
    return Lines(name="flow", x=x, y=y, width=0.9, color="muted", opacity=0.75)
