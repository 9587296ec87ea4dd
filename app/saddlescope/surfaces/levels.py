"""Contour levels that show the structure of any surface.

Plotly spaces levels evenly, so the plot shows a level index: a rising function of the loss.
"""

from dataclasses import dataclass

import numpy as np

from saddlescope.arrays import Floats

COUNT = 30
EVENNESS = 0.8
"""At 0 the levels are evenly spaced in loss; at 1 their lines are evenly spaced in the plane."""
_MIDDLE_SHARE, _MOST_WIDENING = 0.6, 2.5
"""The page widens a view to fill its plot. The steep ground at the sides must not take the levels from the middle."""


@dataclass(frozen=True)
class Levels:
    """A rising table from loss to index. Lines are drawn at whole indices."""

    losses: Floats
    indices: Floats

    def index(self, loss: Floats) -> Floats:
        if self.losses[0] == self.losses[-1]:
            return np.where(np.isfinite(loss), COUNT / 2 + 0.5, np.nan)
        return np.where(np.isfinite(loss), np.interp(loss, self.losses, self.indices), np.nan)

    def loss(self, index: Floats) -> Floats:
        return np.interp(index, self.indices, self.losses)


def _through(indices: Floats, marks: Floats) -> Floats:
    """Bend the indices a little, so that as many of the marks as possible become whole."""
    old, new = [0.0], [0.0]
    for mark in np.sort(marks):
        whole = max(round(mark), new[-1] + 1)
        if mark - old[-1] > 0.12 and abs(whole - mark) < 1.5 and whole < COUNT:
            old.append(mark)
            new.append(whole)
    return np.interp(indices, [*old, COUNT], [*new, COUNT])


def _even_levels(loss: Floats) -> Levels | None:
    """None if the grid has no two losses."""
    known = np.isfinite(loss)
    if not known.any() or loss[known].min() == loss[known].max():
        return None
    size = abs(loss[known]).max()
    with np.errstate(all="ignore"):
        slope = np.hypot(*np.gradient(loss / size))[known]
    order = np.argsort(loss[known])
    values, slope = loss[known][order], np.where(np.isfinite(slope), slope, 0.0)[order]
    # Bands of equal area, and narrower ones at both ends.
    cuts = np.unique(np.round((1 - np.cos(np.linspace(0, np.pi, 96))) / 2 * (len(values) - 1)).astype(int))
    cuts = cuts[np.unique(values[cuts], return_index=True)[1]]
    rise = np.diff(values[cuts] / size)
    mean_slope = np.add.reduceat(slope[: cuts[-1]], cuts[:-1]) / np.diff(cuts)
    distance = rise / np.maximum(mean_slope, rise / len(loss) + 1e-300) ** EVENNESS
    return Levels(values[cuts], np.concatenate([[0], np.cumsum(distance)]) * (COUNT / distance.sum()))


def _middle(loss: Floats, aspect: float) -> Floats:
    """The square in the middle of a wide or a tall view."""
    shares = np.clip([aspect, 1 / aspect], 1, _MOST_WIDENING) ** -1.0
    across, up = np.floor((1 - shares) / 2 * (np.array(loss.shape[::-1]) - 2)).astype(int)
    return loss[up : len(loss) - up, across : loss.shape[1] - across]


def choose_levels(loss: Floats, saddles: Floats, aspect: float = 1.0) -> Levels:
    """`loss` is a grid over a view whose width is `aspect` times its height.

    A line through each of a few saddles makes the shallow minima beside them visible.
    """
    whole = _even_levels(loss)
    if whole is None:
        known = loss[np.isfinite(loss)]
        return Levels(np.full(2, known[0] if len(known) else np.nan), np.array([0.0, COUNT]))
    middle = _even_levels(_middle(loss, aspect)) or whole
    saddles_within = saddles[(saddles > whole.losses[0]) & (saddles < whole.losses[-1])]
    losses = np.unique(np.concatenate([whole.losses, middle.losses, saddles_within]))
    indices = _MIDDLE_SHARE * middle.index(losses) + (1 - _MIDDLE_SHARE) * whole.index(losses)
    return Levels(losses, _through(indices, np.interp(saddles, losses, indices)))
