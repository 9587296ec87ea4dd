"""A picture of a costly surface from few of its losses.

A lattice is halved again and again. Each new point is first guessed from those before, and its loss is worked out only
where the last guesses nearby were wrong.
"""

from dataclasses import dataclass

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats, Mask
from saddlescope.surfaces.surface import Surface, View, lattice

_FIRST_SIDE, SIDE = 5, 129
_SURE_SIDE = 17
"""Up to this side every point is worked out, so that there are guesses to check."""
_OF_THE_RANGE = 0.008
"""A guess that is off by more than this share of the range is wrong."""
_OF_THE_HEIGHT, _FLOOR = 0.03, 0.1
"""So is one that is off by this share of its height, since contours crowd low down. Heights are taken from below
the lowest loss, by the second share of the median height."""
_BESIDE = 0.4


@dataclass(frozen=True)
class Picture:
    loss: Floats
    """On a lattice of the view."""
    worked_out: Mask
    final: bool
    """False if more points were wanted than were allowed."""


def _halved(values: Floats) -> Floats:
    """With a guess between each two rows.

    It bends by the harmonic mean of the bends on both sides, and not at all if they disagree (Amat and others' PPH
    scheme). So it is exact on a parabola, and doesn't ring beside a cliff.
    """
    bends = np.diff(values, 2, axis=0)
    before, after = np.vstack([bends[:1], bends]), np.vstack([bends, bends[-1:]])
    bend = np.where(before * after > 0, 2 / (1 / before + 1 / after), 0.0)
    halved = np.empty((2 * len(values) - 1, values.shape[1]))
    halved[::2], halved[1::2] = values, values[:-1] / 2 + values[1:] / 2 - np.where(np.isfinite(bend), bend, 0.0) / 8
    return halved


def _spread(doubts: Floats) -> Floats:
    """On the next lattice: for each point, the most doubt at a corner of the cells that it touches.

    A guess can be right by chance, so a corner also takes a share of the doubt beside it.
    """
    for _ in range(2):
        beside = np.pad(doubts, ((1, 1), (0, 0)))
        doubts = np.maximum(doubts, _BESIDE * np.maximum(beside[:-2], beside[2:]))
        cells = np.maximum(doubts[:-1], doubts[1:])
        finer = np.empty((2 * len(doubts) - 1, doubts.shape[1]))
        finer[::2], finer[1::2] = doubts, cells
        doubts = finer.T
    return doubts


def _doubts(guessed: Floats, loss: Floats) -> Floats:
    """Above 1 where a guess was wrong."""
    finite = np.isfinite(loss)
    if not finite.any():
        return np.zeros(loss.shape)
    lowest, span = float(loss[finite].min()), float(np.ptp(loss[finite]))
    heights = loss - lowest + _FLOOR * (np.median(loss[finite]) - lowest)
    allowed = np.minimum(_OF_THE_RANGE * span, _OF_THE_HEIGHT * heights) + 1e-13 * abs(loss) + 1e-9 * span
    doubts: Floats = np.nan_to_num(abs(loss - guessed) / allowed, nan=0.0)
    at_an_edge = np.hypot(*np.gradient(finite * 1.0)) > 0
    return np.asarray(np.where(at_an_edge | (loss == lowest), np.maximum(doubts, 2.0), doubts))


def useful_samples(affordable: float) -> int:
    """Below the sure side, only whole lattices are worked out."""
    whole = [side**2 for side in (_FIRST_SIDE, 2 * _FIRST_SIDE - 1) if side == _FIRST_SIDE or side**2 <= affordable]
    return min(SIDE**2, int(affordable)) if affordable >= _SURE_SIDE**2 else whole[-1]


def sampled_picture(surface: Surface, view: View, most: int, finest: int = SIDE) -> Picture:
    """From about `most` losses at the most. No guess lies beyond the range of those that were worked out."""
    side, final = _FIRST_SIDE, True
    limits.check_work(surface.point_work * most)
    loss = surface.losses(lattice(view, side)[1]).reshape(side, side)
    worked_out, doubts = np.ones(loss.shape, bool), np.full(loss.shape, np.inf)
    with np.errstate(all="ignore"):
        while side < finest:
            side = 2 * side - 1
            guessed = _halved(_halved(loss).T).T
            loss, wanted = guessed.copy(), _spread(doubts) if side > _SURE_SIDE else np.full(guessed.shape, 2.0)
            old, worked_out = worked_out, np.zeros(loss.shape, bool)
            worked_out[::2, ::2] = old
            chosen = np.flatnonzero((wanted > 1) & ~worked_out)
            room = max(0, most - int(old.sum()))
            if len(chosen) > room:
                final, room = False, room * (side > _SURE_SIDE)
                chosen = chosen[np.argsort(-wanted.flat[chosen], kind="stable")[:room]]
            loss.flat[chosen], worked_out.flat[chosen] = surface.losses(lattice(view, side)[1][chosen]), True
            doubts = _doubts(guessed, loss) * worked_out
        known = loss[worked_out & np.isfinite(loss)]
        bounded = np.clip(loss, known.min(), known.max()) if len(known) else loss
    return Picture(np.where(np.isfinite(loss), bounded, np.nan), worked_out, final)
