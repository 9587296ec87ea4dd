"""Going down to a fit by the method of Levenberg and Marquardt, which no choice of units affects."""

from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.fitting.problem import Problem, orthonormal
from saddlescope.formula.derivatives import differentiate

_TRIALS = ((0.0, 1.0), (0.0, 0.25), (1e-4, 1.0), (0.0, 0.03), (1e-2, 1.0), (1.0, 1.0), (1.0, 0.03), (1.0, 1e-4))
"""The damping of a step and the share of it that is taken, in the order in which they are tried."""
_GAIN = 1e-11
"""A step that gains a smaller share of the loss is the last."""


def parabolas(problem: Problem, outputs: Floats) -> tuple[Floats, Floats]:
    """The parabola that stands for each row's loss: its curvature, and the output at its lowest point."""
    _, slope, curvature = problem.row_losses(outputs, order=2)
    if problem.model.loss == "cross_entropy":
        curvature = curvature + 1e-6 * abs(slope) + 1e-200
    elif problem.model.loss in ("mae", "huber"):
        errors = abs(outputs - problem.y)
        least = 1.0 if problem.model.loss == "huber" else 1e-6 * errors.mean(axis=1, keepdims=True) + 1e-200
        curvature = 1 / np.maximum(errors, least)
    return curvature, outputs - slope / curvature


def _step(problem: Problem, places: Floats, losses: Floats) -> tuple[Floats, Floats]:
    outputs, *slopes = problem.at([problem.model.output, *problem.slopes], places)
    weights, wanted = parabolas(problem, outputs)
    root = np.sqrt(weights)
    basis = orthonormal([root * np.nan_to_num(slope, posinf=0, neginf=0) for slope in slopes])
    along, across = (np.vecdot(unit, root * (wanted - outputs)) for unit in (basis.first, basis.second))
    across, lengths = across * basis.sine, np.where(basis.lengths > 0, basis.lengths, np.inf)
    places, losses, left = places.copy(), losses.copy(), np.arange(len(places))
    for damping, share in _TRIALS:
        determinant = basis.sine**2 + damping * (2 + damping)
        second = (across + damping * (basis.cosine * along + across)) / np.where(determinant > 0, determinant, np.inf)
        second *= len(slopes) - 1
        moves = np.column_stack([(along - basis.cosine * second) / (1 + damping), second][: len(slopes)]) / lengths
        trial = places[left] + share * moves[left]
        if not problem.model.is_linear and len(slopes) > 1:  # this follows a valley that bends
            trial = problem.projected(trial, wanted[left], weights[left])
        trial_losses = problem.losses(trial)
        better = trial_losses < losses[left]
        places[left[better]], losses[left[better]] = trial[better], trial_losses[better]
        promising = along[left] ** 2 + (across[left] / basis.sine[left].clip(1e-300)) ** 2 > _GAIN * losses[left]
        if not len(left := left[~better & promising]):
            break
    return places, losses


def descend(problem: Problem, places: Floats, steps: int) -> tuple[Floats, Floats]:
    """Where each place leads, and the loss there."""
    places, losses = places.copy(), problem.losses(places)
    moving = np.flatnonzero(np.isfinite(losses))
    for _ in range(steps):
        if not len(moving):
            break
        before = losses[moving]
        places[moving], losses[moving] = _step(problem, places[moving], before)
        moving = moving[losses[moving] < before * (1 - _GAIN)]
    return places, losses


class Curvature(NamedTuple):
    """Of the mean loss at one place, with all its digits however badly the axes are scaled."""

    newton_step: Floats
    eigenvalues: Floats
    """Ascending."""


def curvature_at(problem: Problem, place: Floats) -> Curvature | None:
    """None unless the Hessian is positive definite. It is taken along directions that the rows find orthonormal."""
    seconds = [second for axis in problem.position for second in differentiate(problem.slopes, axis)]
    outputs, *rest = problem.at([problem.model.output, *problem.slopes, *seconds], place[None])
    slopes, seconds_by_row, d = rest[: len(place)], rest[len(place) :], len(place)
    _, slope, bend = (each[0] / len(problem.x) for each in problem.row_losses(outputs, order=2))
    basis = orthonormal(slopes)
    if not (basis.lengths > 0).all() or (d == 2 and not basis.sine[0]):
        return None
    units, to_axes = np.concatenate([basis.first, basis.second][:d]), basis.to_axes()
    bent = np.array([np.vecdot(slope, each[0]) for each in seconds_by_row]).reshape(d, d)
    hessian = np.vecdot(units[:, None] * bend, units) + to_axes.T @ bent @ to_axes
    if not np.isfinite(hessian).all() or np.linalg.eigvalsh(hessian)[0] <= 1e-13 * abs(hessian).max():
        return None
    to_units = np.array([[1, basis.cosine[0]], [0, basis.sine[0]]])[:d, :d] * basis.lengths[0]
    raw = to_units.T @ hessian @ to_units
    largest = np.linalg.eigvalsh(raw)[-1] if np.isfinite(raw).all() else np.inf
    smallest = np.linalg.det(hessian) * (np.prod(np.diagonal(to_units)) / np.sqrt(largest)) ** 2
    step = -to_axes @ np.linalg.solve(hessian, np.vecdot(units, slope))
    return Curvature(step, np.array([smallest, largest][-d:]))
