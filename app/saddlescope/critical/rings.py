"""Classing a point by the slopes on a small ring around it. This is evidence, not proof.

Straight lines through the point would miss a curved valley. The ring's own dips and crests lie in every
valley and on every ridge, so the slope away from the centre is read there. Only gradients are used:
a loss of 1e9 + x^4 has no digits left for differences.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical.bounds import UNDERFLOW, Bounds
from saddlescope.critical.results import Kind

_CREASE_ROUNDING = 1e-14
"""The slope along a crease is a difference of the slopes on its sides, and has this share of them as its error."""


class Ring(NamedTuple):
    kind: Kind | None
    """None where the ring leaves the domain or is flat."""
    strict: bool = False
    """No slope was lost in rounding: no curve or flat region runs through the ring."""
    encloses: bool = False
    """The gradient turns around the ring in a way that needs a critical point inside."""
    steepness: float = 0.0
    weakest: float = 0.0
    """The smallest slope away from the centre that counted."""

    @property
    def decides(self) -> bool:
        return self.strict or self.kind == "saddle"


def narrowed(
    rising: Callable[[Floats], np.ndarray], low: Floats, high: Floats, halvings: int, at_once: int = 1
) -> tuple[Floats, Floats]:
    """Narrow brackets, keeping `rising` false at `low` and true at `high`. It is given rows of one place a bracket."""
    shares, brackets = np.linspace(0, 1, 2**at_once + 1)[:, None], np.arange(len(low))
    for _ in range(halvings // at_once):
        cuts = low * (1 - shares) + high * shares
        first = np.argmax(np.vstack([rising(cuts[1:-1]), np.ones(len(low), bool)]), axis=0)
        low, high = cuts[first, brackets], cuts[first + 1, brackets]
    return low, high


def read_ring(bounds: Bounds, centre: Floats, radii: Floats) -> Ring:
    def directions(angles: Floats) -> Floats:
        return np.stack([np.cos(angles), np.sin(angles)][: len(centre)], axis=-1)

    def slopes(angles: Floats) -> tuple[Floats, Floats]:
        """Along the ring, and away from its centre."""
        at = bounds.surface.jet(centre + radii * directions(angles))
        gradient = at.gradient * (radii / radii.max()) + 0 * at.loss[:, None]
        return (gradient * directions(angles + np.pi / 2)).sum(axis=1), (gradient * directions(angles)).sum(axis=1)

    count = 360 if bounds.surface.cost < 100_000 else 48
    angles = np.array([0, np.pi]) if len(centre) == 1 else np.linspace(0, 2 * np.pi, count, endpoint=False) + 0.0071
    with np.errstate(all="ignore"):
        along, away = slopes(angles)
        steepness = float(np.hypot(along, away).max())
        if not UNDERFLOW < steepness < np.inf:
            return Ring(None)
        few = angles[:: max(1, len(angles) // (9 if count > 48 else 1))]
        noise = 4 * np.median(bounds.rounding(centre + radii * directions(few)) @ (radii / radii.max())) + UNDERFLOW
        noise += _CREASE_ROUNDING * steepness * bounds.landscape.may_kink
        turns = np.flatnonzero((along > 0) != np.roll(along > 0, -1))
        dips = ~(along[turns] > 0)
        index = 1 if len(centre) == 2 or away[0] * away[1] > 0 else 0
        if len(centre) == 2 and abs(along).max() > 4 * noise:
            low, high = narrowed(
                lambda cuts: (slopes(cuts.ravel())[0].reshape(cuts.shape) > 0) == dips,
                angles[turns],
                angles[turns] + 2 * np.pi / count,
                halvings=40,
                at_once=5 if len(turns) * bounds.surface.cost < 5_000 else 1,
            )
            (a, away_a), (b, away_b) = slopes(low), slopes(high)
            away = np.where(a == b, away_a, (away_a * b - away_b * a) / (b - a))  # on a crease: the slope along it
            index += int(((away < -noise) * np.where(dips, -1, 1)).sum())
    up, down = int((away > noise).sum()), int((away < -noise).sum())
    if not up + down:
        return Ring(None)
    strict = up + down == len(away)
    kind: Kind = "saddle" if up and down and (index != 1 or not strict) else "minimum" if up > down else "maximum"
    return Ring(kind, strict, index != 0, steepness, float(abs(away[abs(away) > noise]).min()))
