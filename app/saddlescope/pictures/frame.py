"""The rectangle that a picture shows, and shapes that should look the same whatever its axes' units."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from contourpy import contour_generator

from saddlescope.arrays import Floats, Mask
from saddlescope.pictures.layers import Beside
from saddlescope.surfaces.surface import View, sides

EQUAL_ASPECTS = (0.25, 8.0)
"""A view whose sides differ more than this has unlike units: at one scale it would be only a strip."""
_USUAL_ASPECT = 1.6
_BARB_ANGLE = 0.45


@dataclass(frozen=True)
class Frame:
    edges: View
    """x0, x1, y0, y1. With one parameter, y0 and y1 are losses."""
    planar: bool
    """Whether both axes are parameters."""
    scales: Literal["equal", "free"] | None = None

    @property
    def equal_scales(self) -> bool:
        width, height = sides(self.edges)
        usual = EQUAL_ASPECTS[0] < width / height < EQUAL_ASPECTS[1]
        return self.planar and (self.scales == "equal" if self.scales else bool(usual))

    @cached_property
    def unit(self) -> Floats:
        """Along each axis, the length that looks as long as the picture's shorter side."""
        width, height = sides(self.edges)
        return np.full(2, min(width, height)) if self.equal_scales else np.array([width / _USUAL_ASPECT, height])

    def looks(self, vectors: Floats) -> Floats:
        """How long each vector looks, as a share of the picture's shorter side."""
        return np.asarray(np.hypot(*np.moveaxis(vectors / self.unit, -1, 0)))

    def scaled(self, vectors: Floats, share: float | Floats) -> Floats:
        """The vectors, made to look `share` long. One without a direction becomes NaN."""
        with np.errstate(all="ignore"):
            return np.asarray(vectors * (share / self.looks(vectors))[..., None])

    def side_towards(self, vector: Floats) -> Beside:
        across, up = vector / self.unit
        eighths = np.arctan2(up, across) / (np.pi / 4)
        side: Beside = get_args(Beside)[round(eighths) % 8] if np.isfinite(eighths) else "centre"
        return side

    def arrows(self, tails: Floats, tips: Floats, head: float = 0.022) -> Floats:
        """The x and y of arrows, as lines. `tails` and `tips` have a row for each; `head` is a share of the picture."""
        tails, tips = np.broadcast_arrays(np.atleast_2d(tails), np.atleast_2d(tips))
        with np.errstate(all="ignore"):
            across, up = ((tails - tips) / self.unit).T
            angles, sizes = np.arctan2(up, across), np.minimum(head, np.hypot(across, up) / 2)
            left, right = (
                tips + self.unit * sizes[:, None] * np.column_stack([np.cos(turned), np.sin(turned)])
                for turned in (angles - _BARB_ANGLE, angles + _BARB_ANGLE)
            )
        gap = np.full(tips.shape, np.nan)
        return np.stack([tails, tips, gap, left, tips, right, gap], axis=1).reshape(-1, 2).T

    def full_height(self) -> tuple[float, float]:
        """With one parameter: y edges that span the picture, also if a finer grid finds other extremes."""
        low, high = self.edges[2:]
        return 2 * low - high, 2 * high - low


def joined(lines: Iterable[Floats]) -> Floats:
    """The x and y of lines that each have a row for each point."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([np.empty((0, 2)), *(part for line in lines for part in (line, gap))]).T


def isolines(x: Floats, y: Floats, heights: Floats, levels: Sequence[float], where: Mask | None = None) -> Floats:
    """The x and y of a grid's contour lines, drawn only `where` it is true."""
    known = np.isfinite(heights) if where is None else np.isfinite(heights) & where
    tracer = contour_generator(x, y, np.ma.array(heights, mask=~known))
    return joined(np.asarray(line) for level in levels for line in tracer.lines(level))
