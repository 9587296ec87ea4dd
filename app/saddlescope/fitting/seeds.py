"""Places from which a descent may reach the best fit: the most promising of a scan through all scales."""

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.fitting.problem import Problem
from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.graph import ZERO, walk

_WORK = 6e6
"""Operators times rows times places."""
_MARGIN = 4
"""The scan goes this many powers of ten past the scales of the data."""
_FINE, _COARSE, _WAVES = 12, 2, 1_000
"""Values in each power of ten: where one axis is scanned, where two are, and for a frequency."""
_KEPT = 6


def _scales(problem: Problem, density: int) -> Floats:
    sizes = np.array([1.0, abs(problem.x).max(), np.ptp(problem.x), abs(problem.y).max()])
    reach = np.ceil(min(90, _MARGIN + abs(np.log10(sizes[sizes > 0])).max()))
    values = 10 ** np.linspace(-reach, reach, int(2 * reach * density) + 1)
    return np.concatenate([-values, [0], values])


def _places_on_x(problem: Problem, count: int) -> Floats:
    """For a parameter that marks a place: among the rows, and just beyond them."""
    low, high = problem.x.min(), problem.x.max()
    beyond = (high - low) * 10.0 ** np.arange(-3, 2)
    return np.concatenate([np.quantile(problem.x, (np.arange(count) + 0.5) / count), low - beyond, high + beyond])


def _centres(problem: Problem) -> Floats:
    extremes = problem.x[[problem.y.argmin(), problem.y.argmax()]]
    return np.union1d(np.quantile(problem.x, np.linspace(0, 1, 15)), extremes)


def _widths(problem: Problem) -> Floats:
    """As a deviation, a variance, a rate or a precision."""
    widths = (np.ptp(problem.x) or 1.0) * np.geomspace(1e-3, 0.3, 8)
    return np.concatenate([widths**power for power in (1, 2, -1, -2)])


def _values(problem: Problem, axis: int, density: int) -> Floats:
    """To try along one axis, ascending."""
    if any(problem.position[axis] in walk([rate]) for rate in problem.frequencies):
        dense = _scales(problem, _WAVES)
        places = np.ones((len(dense), len(problem.position)))
        places[:, axis] = dense
        waving = dense[problem.is_resolved(places) & (problem.fastest_wave(places) * np.ptp(problem.x) > 1)]
        return np.union1d(waving, _scales(problem, _COARSE))
    if rates := [rate for rate in differentiate(problem.phases, problem.position[axis]) if rate is not ZERO]:
        rate = float(abs(problem.at(rates[:1], np.ones((1, len(problem.position))))[0]).mean())
        if 0 < rate < np.inf:  # it shifts a wave, so one turn holds every curve
            return np.linspace(-np.pi, np.pi, 4 * density + 1) / rate
    if problem.frequencies and density == _COARSE:
        return _scales(problem, 1)
    marks = _places_on_x(problem, 4 * density)
    return np.unique(np.concatenate([_scales(problem, density), marks, -marks]))


def _thinned(values: Floats, most: float) -> Floats:
    return values[:: int(np.ceil(len(values) / max(most, 1.0)))]


def _dips(places: Floats, losses: Floats) -> Floats:
    """Of places in order along an axis: the lowest of those that are lower than their neighbours."""
    padded = np.concatenate([[np.inf], losses, [np.inf]])
    dips = np.flatnonzero((losses < padded[:-2] * (1 - 1e-9)) & (losses <= padded[2:] * (1 + 1e-9)))
    return places[dips[np.argsort(losses[dips], kind="stable")[:_KEPT]]]


def _along_one_axis(problem: Problem, axis: int, most: float) -> tuple[Floats, Floats]:
    values = _thinned(_values(problem, axis, _FINE), most)
    places = np.zeros((len(values), len(problem.position)))
    places[:, axis] = values
    if len(problem.position) == 2:
        wanted = 4 * (problem.y - 0.5) if problem.model.loss == "cross_entropy" else problem.y
        places = problem.projected(places, wanted)
    return _dips(places, problem.losses(places)), places


def _over_both_axes(problem: Problem, most: float) -> tuple[Floats, Floats]:
    """With years as x, w*x + b is only moderate where b is near -w*x. A narrow bump only shows from close by.

    So beside a coarse grid, such pairs are tried too.
    """
    firsts, seconds = (_values(problem, axis, _COARSE) for axis in (0, 1))
    crowding = len(firsts) * len(seconds) / most
    uneven = max(len(firsts), len(seconds)) > 10 * min(len(firsts), len(seconds))  # a frequency beside a phase
    firsts, seconds = (
        _thinned(
            own, most / len(other) if uneven and len(own) > len(other) else len(own) / (1 if uneven else crowding**0.5)
        )
        for own, other in ((firsts, seconds), (seconds, firsts))
    )
    grid = np.stack(np.meshgrid(firsts, seconds, indexing="ij"), axis=-1)
    slopes = _thinned(_scales(problem, _COARSE), most / 50)
    shifts = -slopes[:, None] * np.quantile(problem.x, np.linspace(0, 1, 9))
    pairs = np.stack(np.broadcast_arrays(slopes[:, None], shifts), axis=-1)
    bumps = np.stack(np.meshgrid(_thinned(_centres(problem), most / 80), _widths(problem), indexing="ij"), axis=-1)
    tables = [grid, pairs, pairs[..., ::-1], bumps, bumps[..., ::-1]]
    losses = [problem.losses(table.reshape(-1, 2)).reshape(table.shape[:2]) for table in tables]
    found = []
    for table, own in zip([*tables, grid.swapaxes(0, 1)], [*losses, losses[0].T], strict=True):
        found.append(_dips(table[np.arange(len(table)), own.argmin(axis=1)], own.min(axis=1)))
    return np.unique(np.concatenate(found), axis=0), grid.reshape(-1, 2)


def scan(problem: Problem) -> tuple[Floats, Floats]:
    """The places to descend from, and all that were tried."""
    most = _WORK * (4 if problem.frequencies else 1) / len(problem.x) / len(walk([problem.model.output]))
    if len(problem.position) == 1:
        return _along_one_axis(problem, 0, most)
    if problem.linear_axis is not None:
        return _along_one_axis(problem, 1 - problem.linear_axis, most)
    return _over_both_axes(problem, most)
