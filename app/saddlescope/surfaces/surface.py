"""A loss over one or two axes, as drawing sees it, and the views through which it is seen."""

from collections.abc import Hashable
from typing import Any, Protocol

import numpy as np

from saddlescope.arrays import Floats

View = tuple[float, ...]
"""The low and the high edge of each axis."""
Point = tuple[float, ...]


class Surface(Protocol):
    """All that drawing needs. It doesn't say where the loss comes from."""

    @property
    def cache_key(self) -> Hashable:
        """Equal for surfaces that have the same numbers."""

    @property
    def dimension(self) -> int:
        """The number of axes: 1 or 2."""

    @property
    def point_work(self) -> float:
        """The operations that the loss at one point takes."""

    def losses(self, points: Floats) -> Floats:
        """The loss at each row of `points`, and NaN where it has none."""


def sides(view: View) -> Floats:
    return np.subtract(view[1::2], view[::2], dtype=float)


def within(view: View, points: Floats, slack: Floats | float = 0.0) -> Any:
    """Whether each point is in the view, enlarged on every side by the share `slack`."""
    margin = slack * sides(view)
    return ((points >= np.array(view[::2]) - margin) & (points <= np.array(view[1::2]) + margin)).all(axis=-1)


def lattice(view: View, size: int) -> tuple[list[Floats], Floats]:
    """Evenly spaced values of each axis, edges included, and all their points, row by row."""
    ticks = [np.linspace(lo, hi, size) for lo, hi in zip(view[::2], view[1::2], strict=True)]
    return ticks, np.array([axis.ravel() for axis in np.meshgrid(*ticks)]).T
