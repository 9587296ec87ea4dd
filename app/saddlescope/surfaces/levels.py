"""Contour levels that show the structure of any surface.

Plotly spaces levels evenly, so the plot shows a level index: a rising function of the loss.
"""

from dataclasses import dataclass

import numpy as np

from saddlescope.arrays import Floats

COUNT = 24
EVENNESS = 0.8
"""At 0 the levels are evenly spaced in loss; at 1 their lines are evenly spaced in the plane."""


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


def choose_levels(loss: Floats, saddles: Floats) -> Levels:
    """`loss` is a grid. A line through each of a few saddles makes the shallow minima beside them visible."""
    known = np.isfinite(loss)
    if not known.any() or loss[known].min() == loss[known].max():
        return Levels(np.full(2, loss[known][0] if known.any() else np.nan), np.array([0.0, COUNT]))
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
    indices = np.concatenate([[0], np.cumsum(distance)]) * (COUNT / distance.sum())
    losses = np.union1d(values[cuts], saddles[(saddles > values[0]) & (saddles < values[-1])])
    indices = np.interp(losses, values[cuts], indices)
    return Levels(losses, _through(indices, np.interp(saddles, losses, indices)))
