"""The best fit, and whether there is just one."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.fitting.convex import lowest_point
from saddlescope.fitting.descent import curvature_at, descend
from saddlescope.fitting.many import descend_many, explore, gauss_newton
from saddlescope.fitting.problem import Problem, orthonormal
from saddlescope.fitting.seeds import scan
from saddlescope.surfaces.formula_objective import FormulaObjective
from saddlescope.surfaces.formula_surface import NUMPY_OPERATOR, FormulaSurface
from saddlescope.surfaces.spectrum import eigenvalues_of

Outcome = Literal["found", "many", "separable", "unreached", "overflow", "unfinished"]
"""One best fit; a curve of them; classes that a boundary parts; a loss that falls without end; one past doubles; or a
search of many parameters that gave up."""

SCAN_ROWS, _DESCENT_ROWS = 128, 1_000
_PASSES = 20
"""Over all rows, at the most."""
_SETTLED = 1e-6
"""At a minimum, Newton's step is below this share of each parameter."""
_TIE, _ROUGH_TIE = 1e-9, 1e-4
"""Losses that differ by this share are equal. A descent along a crease ends less exactly."""
_OVERFLOWING = 1e290
_TOLD_APART = 1e-14
"""Slopes whose products have a smaller eigenvalue than this share of the largest are not independent."""
_NEARLY = 1e-3
"""Where there is no best fit, the one that is shown is within this share of the outputs' size of the last."""


@dataclass(frozen=True)
class BestFit:
    place: Floats
    loss: float
    outcome: Outcome
    eigenvalues: Floats | None = None
    """Ascending, where the Hessian there is positive definite."""

    @property
    def condition(self) -> float | None:
        with np.errstate(all="ignore"):
            return None if self.eigenvalues is None else float(self.eigenvalues[-1] / self.eigenvalues[0])


def _is_separable(problem: Problem) -> bool:
    """For a linear model: whether some direction makes no row's loss rise, and so some fall for ever."""
    basis = orthonormal(problem.at(problem.slopes, np.zeros((1, len(problem.position)))))
    rows = basis.first[0] + 1j * basis.second[0]
    pulls = np.concatenate([rows[problem.y > 0], -rows[problem.y < 1]])
    angles = np.sort(np.angle(pulls[pulls != 0]))
    if not len(angles):
        return False
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    return bool((gaps >= np.pi - 1e-12).sum() == 1)  # two such gaps leave only rows on the boundary itself


def _is_degenerate(problem: Problem, place: Floats) -> bool:
    """Whether the rows can't tell the parameters apart anywhere, as with w2*w1*x, or with one value of x."""
    near = np.where(place == 0, 1.0, place)
    places = np.vstack([near * [[1.0], [0.93]], np.resize([0.7, 1.3, 0.011, -0.017], (2, len(place)))])
    basis = orthonormal(problem.at(problem.slopes, places))
    told_apart = (basis.lengths > 0).all(axis=1) & ((basis.sine > 0) | (len(place) == 1))
    return not told_apart.any()


def _plainest(places: Floats) -> Floats:
    """The one with the fewest minus signs, and then with sizes nearest to 1."""
    oddness = abs(np.log10(np.where(places == 0, 1.0, abs(places)))).sum(axis=1)
    return np.asarray(places[np.lexsort((oddness, (places < 0).sum(axis=1)))[0]])


def _explored(problem: Problem) -> tuple[Floats, Floats] | None:
    """The best place by a sample of the rows, and all that were tried. None if the loss has a value nowhere."""
    some = problem.thinned(_DESCENT_ROWS)
    if problem.model.is_linear:
        starts = tried = np.zeros((1, len(problem.position)))
    else:
        starts, tried = scan(problem.thinned(SCAN_ROWS))
    places, losses = descend(some, starts, steps=12 if some is problem or not problem.model.is_linear else 0)
    ahead = np.argsort(losses, kind="stable")[:4]
    ends, losses = descend(some, places[ahead], steps=0 if problem.model.is_linear else 100)
    if not np.isfinite(losses).any():
        return None
    tied = losses <= losses.min() * (1 + (_ROUGH_TIE if problem.is_creased else _TIE)) + 1e-25 * np.vecdot(
        some.y, some.y
    )
    return _plain_twin(problem.thinned(SCAN_ROWS), _plainest(ends[tied])), np.vstack([tried, places, ends])


def _is_saturated(problem: Problem, place: Floats) -> bool:
    """Whether parameters have grown until only rounding stops the loss from falling: one alone, or two together."""
    problem = problem.thinned(SCAN_ROWS)
    doubled, outputs = place * (1 + np.eye(len(place))), problem.outputs(place[None])

    def changes(places: Floats) -> Floats:
        return np.asarray(abs(problem.outputs(places) - outputs).max(axis=1) / abs(outputs).max())

    if (changes(doubled)[place != 0] < 1e-13).any():
        return True
    if problem.model.is_linear or len(place) == 1 or (axis := problem.linear_axis) is None or not place.all():
        return False
    parallel = orthonormal(problem.at(problem.slopes, place[None])).sine[0] < 1e-5
    return bool(parallel and changes(problem.projected(doubled[[1 - axis]], outputs))[0] < 1e-4)


def _plain_twin(problem: Problem, place: Floats) -> Floats:
    """The same curve with a positive width, or with a phase near 0."""
    signs = np.array(list(product((1, -1), repeat=len(place))))
    turns = np.eye(len(place)) * 2 * np.pi * np.round(place / (2 * np.pi))
    twins = np.vstack([place * signs, place - turns])
    outputs = problem.outputs(twins)
    same = abs(outputs - outputs[0]).max(axis=1) <= 1e-12 * abs(outputs[0]).max()
    return min(twins[same], key=lambda twin: (round(abs(twin).sum(), 6), (twin < 0).sum()), default=place)


def _is_level(problem: Problem, place: Floats) -> bool:
    """Whether absolute errors stay the same along an axis, or along a way that keeps one of the best rows fitted."""
    outputs, *slopes = problem.at([problem.model.output, *problem.slopes], place[None])
    errors, rows = abs(outputs[0] - problem.y), np.concatenate(slopes).T
    ways = np.eye(len(place))
    if len(place) == 2:
        ways = np.vstack([ways, rows[np.argsort(errors)[:3], ::-1] * [1, -1]])
    moves = 1e-3 * errors.mean() * ways / np.sqrt(np.mean((ways @ rows.T) ** 2, axis=1, keepdims=True))
    here, *around = problem.losses(place + np.vstack([0 * place, moves, -moves]))
    return bool(here > 1e-9 * abs(problem.y).max() and min(around) <= here * (1 + 1e-13))


def _where_slopes_vanish(problem: Problem, place: Floats) -> tuple[Floats, Floats] | None:
    """A minimum that the rows can't see, as that of a^2*x at a = 0."""
    end = problem.surface.newton(place, 30)
    point, values = np.where(abs(end.point[0]) < 1e-12, 0.0, end.point[0]), end.eigenvalues[0]
    lower = end.loss[0] <= problem.loss_factor * problem.losses(place[None])[0] * (1 + _TIE)
    is_minimum = lower and end.step[0] < 1e-12 and values[0] > 1e-8 * values[-1]
    return (point, values / problem.loss_factor) if is_minimum and not point.all() else None


def _polished(problem: Problem, place: Floats) -> tuple[Floats, Floats] | None:
    """The minimum to which Newton's method converges, and the eigenvalues there."""
    highest = problem.losses(place[None])[0] * (1 + 1e-6) + 1e-20 * np.mean(problem.y**2)
    for _ in range(6):
        if (here := curvature_at(problem, place)) is None:
            return None
        place = place + here.newton_step
        plain = problem.thinned(SCAN_ROWS).with_zeros(place)
        if ((abs(here.newton_step) <= _SETTLED * abs(place)) | (plain == 0)).all():
            is_minimum = problem.losses(plain[None])[0] <= highest and not _is_saturated(problem, plain)
            return (plain, here.eigenvalues) if is_minimum else None
    return None


def _on_a_crease(problem: Problem, place: Floats) -> Floats:
    """Cutting planes find a kink. Their first box holds the places whose outputs differ by about the errors."""
    outputs, *slopes = problem.at([problem.model.output, *problem.slopes], place[None])
    errors = 1.0 if problem.model.loss == "cross_entropy" else abs(outputs - problem.y).mean()
    reach = errors * np.sqrt(len(problem.x)) * np.linalg.norm(orthonormal(slopes).to_axes(), axis=1)
    shares = [10] if problem.model.is_linear else [0.3, 1e-3]
    ends = [lowest_point(problem.surface, place, share * reach) for share in shares if np.isfinite(reach).all()]
    places = np.array([*ends, place])
    return np.asarray(places[np.argmin(problem.losses(places))])


def _nearly_as_good(problem: Problem, place: Floats, tried: Floats) -> Floats:
    """The plainest of the places that give nearly the same curve. The last of an endless descent is absurd."""
    places = np.vstack([place, tried[np.argsort(problem.losses(tried))[:500]]])
    curves = problem.predictions(places)
    return _plainest(places[abs(curves - curves[0]).max(axis=1) <= _NEARLY * abs(curves[0]).max()])


def _fit(problem: Problem) -> tuple[Floats, Outcome, Floats | None] | None:
    if problem.model.is_linear and problem.model.loss == "cross_entropy" and _is_separable(problem):
        return descend(problem, np.zeros((1, len(problem.position))), steps=5)[0][0], "separable", None
    if (explored := _explored(problem)) is None:
        return None
    sample, tried = problem.thinned(SCAN_ROWS), explored[1]
    (place,), (loss,) = descend(problem, explored[0][None], steps=3 if problem.model.loss == "mae" else _PASSES)
    if not np.isfinite(loss):
        return None
    if _is_degenerate(problem.thinned(_DESCENT_ROWS), place):
        return _nearly_as_good(sample, place, tried), "many", None
    if problem.model.loss != "mae" and (polished := _polished(problem, place)):
        level = problem.model.loss == "huber" and _is_level(problem, polished[0])
        return (polished[0], "many", None) if level else (polished[0], "found", polished[1])
    if abs(place).max() > _OVERFLOWING or 0 < abs(place).min() < 1 / _OVERFLOWING:
        return place, "overflow", None
    if problem.is_creased or problem.model.is_linear:
        place = sample.with_zeros(_on_a_crease(problem, place))
        return place, "many" if problem.is_creased and _is_level(problem, place) else "found", None
    if hidden := _where_slopes_vanish(problem, place):
        return hidden[0], "found", hidden[1]
    outputs = problem.outputs(place[None])[0]
    parted = problem.model.loss == "cross_entropy" and ((outputs > 0) == problem.y).all()
    return (
        _nearly_as_good(sample, place, tried),
        "separable" if parted else "unreached" if outputs.any() or loss else "many",
        None,
    )


def _fit_of_many(problem: Problem) -> tuple[Floats, Outcome, Floats | None] | None:
    (place,), (loss,) = descend_many(
        problem, explore(problem)[None], steps=5 * _PASSES if problem.is_creased else _PASSES
    )
    if not np.isfinite(loss):
        return None
    outputs = problem.outputs(place[None])[0]
    if problem.model.loss == "cross_entropy" and ((outputs > 0) == problem.y).all():
        return place, "separable", None
    ((move,),), (weakest,) = gauss_newton(problem, place[None], np.zeros(1))
    if not weakest > _TOLD_APART:  # also where a parameter has run off, so other places must agree
        others = gauss_newton(problem.thinned(SCAN_ROWS), np.random.RandomState(0).rand(4, len(place)), np.zeros(1))[1]
        return place, "unfinished" if (others > _TOLD_APART).any() else "many", None
    if problem.is_creased:
        return place, "found", None
    plain = problem.thinned(SCAN_ROWS).with_zeros(place + move)
    if not ((abs(move) <= _ROUGH_TIE * abs(place)) | (plain == 0)).all():
        return place, "unfinished", None
    values = eigenvalues_of(FormulaObjective(problem.surface).hessian(plain) / problem.loss_factor)
    return plain, "found", values if values[0] > 1e-14 * values[-1] else None


def fitting_work(surface: FormulaSurface) -> float:
    return NUMPY_OPERATOR * surface.cost * _PASSES


@cached(lambda _: 0)
def best_fit(surface: FormulaSurface) -> BestFit | None:
    """For a linear model it is the only minimum. For any other it is the lowest that a search of all scales found.

    None if the loss has no value at any place that was tried, or if the search would be past the work budget.
    """
    problem = Problem.of(surface)
    if fitting_work(surface) > limits.budget.work:
        return None
    limits.check_work(fitting_work(surface))
    with np.errstate(all="ignore"):
        if (found := _fit(problem) if surface.dimension <= 2 else _fit_of_many(problem)) is None:
            return None
        place, outcome, eigenvalues = found
        loss = problem.loss_factor * float(problem.losses(place[None])[0])
    return BestFit(place + 0.0, loss, outcome, None if eigenvalues is None else problem.loss_factor * eigenvalues)
