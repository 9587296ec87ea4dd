"""A first view around the best fit, and a start from which runs can move towards it."""

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.cache import cached
from saddlescope.fitting.best import SCAN_ROWS, best_fit
from saddlescope.fitting.problem import Problem, orthonormal
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.framing import PLAIN_REACH, first_start, plain_view, tidy, view_around, view_holding
from saddlescope.surfaces.surface import Point, View, lattice, sides, within

_LOGIT_REACH = 3.0
"""A logit of this size is a probability of 95%."""
_EDGE = 1.3
"""Along an axis of a nonlinear model, the view ends where the outputs have changed by this many times their size."""
_LOPSIDED = 2.5
_FARTHEST = 1e90
_GRID = 21
_SLOPE_LEFT = 0.1
"""A run can move where the outputs still depend on each parameter by this share of what they do at the best fit."""


def _size(values: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(values**2, axis=-1)))


def _usual_change(problem: Problem, place: Floats) -> float:
    """A change of the outputs that is as large as they are."""
    if problem.model.loss == "cross_entropy":
        return max(_LOGIT_REACH, float(_size(problem.outputs(place[None]))[0]))
    offset = problem.outputs(0 * place[None])[0] if problem.model.is_linear else 0.0
    return float(_size(problem.y - offset)) or 1.0


def _valley_reach(problem: Problem, place: Floats, change: float) -> Floats:
    """Half the sides of the box around the valley, out to that change, if the model were linear."""
    basis = orthonormal(problem.at(problem.slopes, place[None]))
    reach = change * np.sqrt(len(problem.x)) * np.linalg.norm(basis.to_axes(), axis=1)
    return np.where(np.isfinite(reach), reach, np.maximum(PLAIN_REACH, 1.5 * abs(place)))


def _edges(problem: Problem, place: Floats, reach: Floats, change: float) -> Floats:
    """For each axis, how far to go down and up. A nonlinear model may blow up long before `reach`."""
    shares, centre = np.geomspace(1e-9, 1, 120), problem.outputs(place[None])
    edges = np.empty((len(place), 2))
    for axis, side in np.ndindex(edges.shape):
        moves = (2 * side - 1) * shares * reach[axis]
        changes = _size(problem.outputs(place + np.outer(moves, np.eye(len(place))[axis])) - centre)
        tame = np.logical_and.accumulate(changes <= _EDGE * change)
        edges[axis, side] = abs(moves[max(0, tame.sum() - 1)])
    wider = edges.max(axis=1, keepdims=True)
    at_the_domain_s_edge = edges.min(axis=1, keepdims=True) < 1e-6 * wider
    return np.where(at_the_domain_s_edge, wider, np.minimum(edges, _LOPSIDED * edges[:, ::-1]))


@cached(lambda _: 0)
def fitted_view(surface: FormulaSurface, start: Point) -> View:
    """It holds `start` too, unless that is empty."""
    fit, problem = best_fit(surface), Problem.of(surface)
    if fit is None or abs(fit.place).max() > _FARTHEST:
        return plain_view(surface.dimension, start)
    place, linear = fit.place, problem.model.is_linear
    problem = problem if linear else problem.thinned(SCAN_ROWS)
    with np.errstate(all="ignore"):
        change = _usual_change(problem, place)
        reach = _valley_reach(problem, place, change)
        if not linear:
            if fit.outcome != "found":
                reach = np.where(place == 0, PLAIN_REACH, 1.5 * abs(place))
            edges = _edges(problem, place, reach, change)
            place, reach = place + (edges[:, 1] - edges[:, 0]) / 2, edges.mean(axis=1)
    least = 0.1 if problem.frequencies else 0.5  # a wave's view shows a few of the minima beside the best
    fills_a_plain_view = least * PLAIN_REACH < reach.min() and reach.max() < 2 * PLAIN_REACH
    if not linear and fills_a_plain_view and abs(fit.place).max() < 0.9 * PLAIN_REACH:
        return plain_view(surface.dimension, start)
    if linear and reach.max() < 3 * reach.min():
        reach = np.full(len(reach), reach.max())
    return view_holding(view_around(place, np.maximum(reach, 1e-9 * abs(place)).clip(1 / _FARTHEST, _FARTHEST)), start)


def _lands_in_view(losses: Floats, steep_axis: int) -> Mask:
    """Runs first go along the steeper axis, to the valley. For each place of the grid: whether that is in view."""
    grid = losses.reshape(-1, _GRID)
    lowest = grid.argmin(axis=1 - steep_axis, keepdims=True)
    return np.broadcast_to((lowest > 1) & (lowest < _GRID - 2), grid.shape).ravel()


@cached(lambda _: 0)
def fitted_start(surface: FormulaSurface, view: View) -> Point:
    """For a nonlinear model: far from the best fit, but on a slope that falls all the way to it."""
    fit, problem = best_fit(surface), Problem.of(surface).thinned(SCAN_ROWS)
    if fit is None or problem.model.is_linear or not within(view, fit.place):
        return first_start(surface, view)
    places = lattice(view, _GRID)[1]
    with np.errstate(all="ignore"):
        losses = problem.losses(np.linspace(places, fit.place, 12).reshape(-1, surface.dimension)).reshape(12, -1)
        falls = np.isfinite(losses[0]) & (np.diff(losses, axis=0) < 0).all(axis=0)
        effects = np.array([_size(slope) for slope in problem.at(problem.slopes, np.vstack([fit.place, places]))])
        shares = effects[:, 1:] / effects[:, :1]
        moves = ((shares > _SLOPE_LEFT) & (shares < 1 / _SLOPE_LEFT)).all(axis=0)
        errors = _size(problem.outputs(places) - problem.outputs(fit.place[None]))
        usable = falls & moves & (errors < 0.8 * _usual_change(problem, fit.place)) & within(view, places, -0.12)
    offsets = abs(places - fit.place) / sides(view)
    worth = offsets.max(axis=1) + 2 * offsets.min(axis=1) + 2 * _lands_in_view(losses[0], int(np.argmax(effects[:, 0])))
    best = places[np.argmax(np.where(usable, worth, -1))]
    return tuple(map(tidy, best, sides(view))) if usable.any() else first_start(surface, view)
