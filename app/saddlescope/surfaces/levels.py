"""Contour levels that show the structure of any surface.

Plotly spaces levels evenly, so the plot shows a level index: a rising function of the loss.
"""

from dataclasses import dataclass

import numpy as np

from saddlescope.arrays import Floats, Mask

COUNT = 30
EVENNESS = 0.8
"""At 0 the levels are evenly spaced in loss; at 1 their lines are evenly spaced in the plane."""
_MOST_BEYOND = 5.5 / COUNT
"""The share of the levels for losses found only in the extra ground. It ends mid-band: a line there would ripple."""
_LEAST_FOR_VALLEYS = 0.35
"""The share of the levels that the lower half of the view gets, however steep the rest is."""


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


def _band_edges(values: Floats, count: int) -> Floats:
    """Of bands of equal area, and narrower ones at both ends."""
    shares = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
    return np.sort(values)[np.round(shares * (len(values) - 1)).astype(int)] if len(values) else values


def _widths(loss: Floats, edges: Floats) -> Floats:
    """About how wide each band between the edges is in the plane, by its slope wherever the grid has it."""
    size = abs(edges).max()
    with np.errstate(all="ignore"):
        slope = np.hypot(*np.gradient(loss / size))
    known = np.isfinite(loss) & np.isfinite(slope)
    bands = np.searchsorted(edges[:-1], loss[known], side="right") - 1
    sums, cells = (np.bincount(bands, weights, len(edges) - 1) for weights in (slope[known], None))
    # A band on the domain's rim has no slope of its own. Taken for flat, it would become a wall wherever else it runs.
    measured = np.flatnonzero(cells)
    mean_slope = np.interp(range(len(cells)), measured, sums[measured] / cells[measured]) if len(measured) else 0.0
    rise = np.diff(edges / size)
    return np.asarray(rise / np.maximum(mean_slope, rise / len(loss) + 1e-300) ** EVENNESS)


def _with_valleys(shares: Floats, edges: Floats, values: Floats) -> Floats:
    """Where steep walls would take nearly all levels, mix in some that go by the log of the height above the lowest."""
    lowest, floor, middle = np.quantile(values / 4, [0, 0.07, 0.5], method="lower")
    if not lowest < floor:
        return shares
    logs = np.log(np.maximum(edges / 4 - lowest, 0) + (floor - lowest))
    logs = (logs - logs[0]) / np.ptp(logs)
    has, offered = (np.interp(4 * middle, edges, each) for each in (shares, logs))
    if not has < min(offered, _LEAST_FOR_VALLEYS):
        return shares
    return np.asarray(shares + min(0.7, (_LEAST_FOR_VALLEYS - has) / (offered - has)) * (logs - shares))


def choose_levels(loss: Floats, saddles: Floats, in_view: Mask | None = None) -> Levels:
    """`loss` is a grid, of which the cells `in_view` come first. The others are extra ground.

    A line through each of a few saddles makes the shallow minima beside them visible.
    """
    known = loss[np.isfinite(loss)]
    if not len(known) or known.min() == known.max():
        return Levels(np.full(2, known[0] if len(known) else np.nan), np.array([0.0, COUNT]))
    own = known if in_view is None else loss[np.isfinite(loss) & in_view]
    own = own if len(own) and own.min() < own.max() else known
    parts = (own, 96), (known[known < own.min()], 24), (known[known > own.max()], 24)
    edges = np.unique(np.concatenate([_band_edges(*part) for part in parts]))
    widths, beyond = _widths(loss, edges), (edges[:-1] < own.min()) | (edges[1:] > own.max())
    most = widths[~beyond].sum() * _MOST_BEYOND / (1 - _MOST_BEYOND)
    if widths[beyond].sum() > most > 0:
        widths[beyond] *= most / widths[beyond].sum()
    shares = _with_valleys(np.concatenate([[0], np.cumsum(widths)]) / widths.sum(), edges, own)
    losses = np.union1d(edges, saddles[(saddles > edges[0]) & (saddles < edges[-1])])
    indices = np.interp(losses, edges, COUNT * shares)
    return Levels(losses, _through(indices, np.interp(saddles, losses, indices)))
