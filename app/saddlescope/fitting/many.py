"""The best fit in more than two parameters: Levenberg and Marquardt's method, from the best of many random places."""

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.fitting.descent import parabolas
from saddlescope.fitting.problem import Problem
from saddlescope.formula.graph import walk
from saddlescope.surfaces.losses import SQUARED
from saddlescope.work import checkpoint

_TRIED, _SCAN_ROWS, _DESCENT_ROWS = 2_000, 96, 300
_VALUES = 200_000
"""Places times rows, at a time."""
_ROUNDS = ((24, 12), (6, 40), (2, 400))
"""How many places go on, and for how many steps."""
_DAMPINGS = np.array([0.0, 1e-9, 1e-6, 1e-4, 1e-2, 1.0, 1e2])
_GAIN = 1e-13
_SINGULAR = 1e-14
"""Of the largest eigenvalue of the slopes' products, once each slope has length 1."""


def _linear_axes(problem: Problem) -> list[int]:
    """Ones in which, all together, the model is linear."""
    axes: list[int] = []
    for axis, slope in enumerate(problem.slopes):
        if {problem.position[each] for each in (*axes, axis)}.isdisjoint(walk([slope])):
            axes.append(axis)
    return [] if problem.surface.landscape.may_jump else axes


def _moves(slopes: Floats, errors: Floats, dampings: Floats) -> tuple[Floats, Floats]:
    """For each place and damping, the move that fits its errors. Also each place's least share of an eigenvalue."""
    slopes = np.nan_to_num(slopes, posinf=0, neginf=0)
    lengths = np.nan_to_num(np.linalg.norm(slopes, axis=2, keepdims=True), posinf=0)
    units = slopes / np.where(lengths > 0, lengths, np.inf)
    values, vectors = np.linalg.eigh(units @ units.mT)
    pulls = (vectors.mT @ units @ np.nan_to_num(errors, posinf=0, neginf=0)[..., None]).mT
    damped = values[:, None] + dampings[:, None]
    moves = np.where(damped > _SINGULAR * values[:, None, -1:], pulls / damped, 0.0) @ vectors.mT
    return moves / np.where(lengths > 0, lengths, np.inf).mT, values[:, 0] / values[:, -1]


def gauss_newton(problem: Problem, places: Floats, dampings: Floats) -> tuple[Floats, Floats]:
    outputs, *slopes = problem.at([problem.model.output, *problem.slopes], places)
    weights, wanted = parabolas(problem, outputs)
    root = np.sqrt(weights)
    return _moves(np.stack(slopes, axis=1) * root[:, None], root * (wanted - outputs), dampings)


def _projected(problem: Problem, places: Floats) -> Floats:
    """With the linear parameters at their least-squares values."""
    if not (axes := _linear_axes(problem)):
        return places
    if (count := max(1, _VALUES // len(problem.x))) < len(places):
        return np.vstack([_projected(problem, part) for part in np.split(places, range(count, len(places), count))])
    checkpoint()
    places = places.copy()
    places[:, axes] = 0
    offset, *slopes = problem.at([problem.model.output, *(problem.slopes[axis] for axis in axes)], places)
    wanted = 4 * (problem.y - 0.5) if problem.model.loss == "cross_entropy" else problem.y
    places[:, axes] = _moves(np.stack(slopes, axis=1), wanted - offset, np.zeros(1))[0][:, 0]
    return places


def _random_places(problem: Problem) -> Floats:
    """Any parameter may be a place on x, a width, a rate, a target, or a plain number. Given values are tried too."""
    random, shape = np.random.RandomState(0), (_TRIED, len(problem.position))
    span, signs = np.ptp(problem.x) or 1.0, random.choice([-1, 1], shape)
    kinds = [
        random.choice(problem.x, shape),
        span * 10 ** random.uniform(-2, 0, shape),
        signs * 10 ** random.uniform(-0.5, 1.7, shape) / span,
        signs * 10 ** random.uniform(-1, 1.2, shape),
        random.choice(problem.y, shape),
        signs * 10 ** random.uniform(-5, 5, shape),
    ]
    places = np.choose(random.choice(len(kinds), shape, p=[0.2, 0.15, 0.25, 0.3, 0.05, 0.05]), kinds)
    given = dict(problem.surface.constants)
    for i, axis in enumerate(problem.surface.landscape.axes):
        places[: _TRIED // 4, i] = given.get(axis, places[: _TRIED // 4, i])
    return places


def descend_many(problem: Problem, places: Floats, steps: int) -> tuple[Floats, Floats]:
    """Where each place leads, and the loss there. Each step takes the best of several dampings."""
    places, losses = places.copy(), problem.losses(places)
    moving = np.flatnonzero(np.isfinite(losses))
    for _ in range(steps):
        if not len(moving):
            break
        moves = gauss_newton(problem, places[moving], _DAMPINGS)[0]
        trials = places[moving, None] + np.hstack([moves, moves[:, :1] / 4])
        if problem.model.loss in SQUARED and not problem.model.is_linear:  # this follows a valley that bends
            trials = _projected(problem, trials.reshape(-1, places.shape[1])).reshape(trials.shape)
        trial_losses = problem.losses(trials.reshape(-1, places.shape[1])).reshape(trials.shape[:2])
        best = np.arange(len(moving)), trial_losses.argmin(axis=1)
        better = trial_losses[best] < losses[moving] * (1 - _GAIN)
        moving = moving[better]
        places[moving], losses[moving] = trials[best][better], trial_losses[best][better]
    return places, losses


def explore(problem: Problem) -> Floats:
    """The best place by a sample of the rows."""
    if problem.model.is_linear:
        return np.zeros(len(problem.position))
    sample = problem.thinned(_SCAN_ROWS)
    places = _projected(sample, _random_places(problem))
    losses = sample.losses(places)
    for count, steps in _ROUNDS:
        places, losses = descend_many(sample, places[np.argsort(losses, kind="stable")[:count]], steps)
        sample = problem.thinned(_DESCENT_ROWS)
    return np.asarray(places[np.argmin(losses)])
