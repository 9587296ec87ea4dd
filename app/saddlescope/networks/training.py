"""All the runs of a network, and the plane on which they are drawn."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats, evenly_spaced
from saddlescope.cache import cached, slow_property
from saddlescope.errors import blame
from saddlescope.networks import directions
from saddlescope.networks.directions import PlaneName
from saddlescope.networks.network import NetworkLoss
from saddlescope.networks.plane import Plane, PlaneSurface
from saddlescope.optimize.array_runner import ArrayRunner, kept_trajectory
from saddlescope.optimize.given_runner import GivenRunner
from saddlescope.optimize.recorded_runner import RecordedRunner
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.trajectory import Runner, Trajectory
from saddlescope.surfaces.spectrum import DIRECTION_PRODUCTS, product_work
from saddlescope.surfaces.surface import View
from saddlescope.work import mapped_in_parallel, one_blas_thread

T = TypeVar("T")

_CHUNK = 200_000
"""Weights that are projected at a time."""
_KEPT_BYTES = 48 << 20
"""For the weights of all runs' steps."""
_COMPONENT_POINTS, _COMPONENT_BYTES = 240, 24 << 20
"""Of all runs together, for their principal components."""
_FLOWN = 10
"""Steps whose loss is above this many times the first play no part in choosing a plane or its view."""
_LINE_POINTS = 25
_THREAD_WORK = 6e6
"""Smaller steps mostly hold the interpreter, so two threads would only wait for each other."""


def kept_steps(dimension: int, runs: int) -> int:
    """How many steps' weights each run may keep. It changes seldom with the runs, so that few are trained again."""
    return max(2, _KEPT_BYTES // (8 * dimension << max(0, runs - 1).bit_length()))


@dataclass(frozen=True)
class Projection:
    plane: Plane
    places: list[Floats]
    """For each run, its x and y at every step."""
    view: View
    held: float | None
    """The share of the variance of all runs' weights that lies along the plane."""
    held_by_run: list[float | None]
    barrier: float | None
    """Between two runs' ends: how far the loss on the straight line rises above the higher of them."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Training:
    network: NetworkLoss
    held_out: NetworkLoss | None
    start: Floats
    runners: tuple[ArrayRunner, ...]
    plane_name: PlaneName
    seed: int
    _trajectories: dict[int, Trajectory] = field(default_factory=dict, repr=False)
    """The cache may be too small to keep them for a whole request."""

    @cached_property
    def cache_key(self) -> Hashable:
        runs = tuple(runner.cache_key for runner in self.runners)
        return self.network.cache_key, self.start[:4].tobytes(), runs, self.plane_name, self.seed

    @property
    def work(self) -> float:
        sharpest = DIRECTION_PRODUCTS * product_work(self.network) * (self.plane_name == "hessian")
        return sharpest + sum(map(_work_with_projecting, self.runners))

    @property
    def progress(self) -> float:
        """The share of the work that this process has done or is known to have done."""
        total = sum(map(_work_with_projecting, self.runners))
        return sum(runner.work * runner.passes_made for runner in self.runners) / total if total else 1.0

    def trajectory(self, run: int) -> Trajectory:
        """In the space of all weights."""
        if run not in self._trajectories:
            with blame(f"runs.{run}"):
                self._trajectories[run] = kept_trajectory(self.runners[run])
        return self._trajectories[run]

    @slow_property
    def projection(self) -> Projection:
        with one_blas_thread():
            return _projection(self)

    @property
    def surface(self) -> PlaneSurface:
        return PlaneSurface(self.network, self.projection.plane)

    def weights_at(self, run: int, step: int) -> Floats:
        """A step whose weights were not kept is made again."""
        trajectory, runner = self.trajectory(run), self.runners[run]
        kept, weights = trajectory.kept_before(step)
        if kept == step:
            return weights
        limits.check_work(runner.work * step / runner.steps)
        return next(islice(runner.positions(), step, None))


def _work_with_projecting(runner: ArrayRunner) -> float:
    return runner.work * (1 if runner.stride == 1 else 2)


def _tame_steps(trajectory: Trajectory) -> int:
    """The last step before the run flew off for good."""
    tame = trajectory.reading_steps[trajectory.loss <= _FLOWN * trajectory.loss[0]]
    return int(tame[-1]) if len(tame) else 0


def _sampled_weights(trajectory: Trajectory, most: int) -> Floats:
    """A row for each of some evenly spaced steps."""
    count = int(np.searchsorted(trajectory.kept_steps, _tame_steps(trajectory), "right"))
    return trajectory.points.T.take(evenly_spaced(count, most), axis=0)


def _plane(training: Training, paths: list[Floats]) -> Plane:
    match training.plane_name:
        case "pca":
            return directions.principal_plane(paths)
        case "random":
            return directions.random_plane(training.network.layout.shapes, paths[0][-1], training.seed)
        case "hessian":
            return directions.sharpest_plane(training.network, paths[0][-1], training.start)
        case "between":
            return directions.plane_between(training.start, [path[-1] for path in paths[:2]])


class _Track(NamedTuple):
    """A run's places on the plane, and sums over its tame steps of how far its weights are from the start."""

    places: Floats
    tame: int
    offsets: Floats
    squares: float


def _track(plane: Plane, runner: ArrayRunner, trajectory: Trajectory) -> _Track:
    """The plane is known only after all runs, so one that kept only some steps is made again."""
    if trajectory.point_steps is None:
        count = max(1, _CHUNK // len(runner.start))
        chunks: Iterable[Floats] = np.split(trajectory.points.T, range(count, trajectory.last_step + 1, count))
    else:
        chunks = (weights[None] for weights in runner.positions(passes_before=1))
    tame, done, places = _tame_steps(trajectory) + 1, 0, []
    offsets, squares = np.zeros(len(runner.start)), 0.0
    for weights in chunks:
        places.append(plane.places_of(weights))
        moves = weights[: max(0, tame - done)] - runner.start
        offsets, squares, done = (
            offsets + moves.sum(axis=0),
            squares + float(np.vdot(moves, moves)),
            done + len(weights),
        )
    return _Track(np.vstack(places).T.copy(), tame, offsets, squares)


def _held(plane: Plane, tracks: list[_Track]) -> float | None:
    """Of every step, and not only of those that chose the plane."""
    if not any(track.squares for track in tracks):
        return None
    places = np.hstack([track.places[:, : track.tame] for track in tracks])
    spread, offsets = places - places.mean(axis=1, keepdims=True), np.sum([track.offsets for track in tracks], axis=0)
    along = np.vdot(plane.directions @ plane.directions.T @ spread, spread)
    return min(1.0, float(along / (sum(track.squares for track in tracks) - offsets @ offsets / places.shape[1])))


def _view(training: Training, plane: Plane, tracks: list[_Track]) -> View:
    shown = [track.places[:, : track.tame].T for track in tracks]
    points = np.vstack([plane.places_of(training.start), *shown])
    return directions.view_of(points, is_random=training.plane_name == "random")


def _barrier(network: NetworkLoss, first: Floats, second: Floats) -> float:
    line = PlaneSurface(network, Plane(first, np.array([second - first, 0 * first])))
    losses = line.losses(np.linspace((0, 0), (1, 0), _LINE_POINTS))
    return float(losses.max() - max(losses[0], losses[-1]))


@cached(lambda made: 60 * len(made.plane.origin) + sum(own.nbytes for own in made.places))
def _projection(training: Training) -> Projection:
    limits.check_work(training.work)
    runs, runners = range(len(training.runners)), training.runners
    in_turn = all(runner.step_work <= _THREAD_WORK for runner in runners)

    def each(task: Callable[[int], T]) -> list[T]:
        return list(map(task, runs)) if in_turn else mapped_in_parallel(task, runs)

    trajectories = each(training.trajectory)
    points = min(_COMPONENT_POINTS, _COMPONENT_BYTES // training.start.nbytes)
    paths = [_sampled_weights(own, max(2, points // len(runners))) for own in trajectories]
    plane = _plane(training, paths or [training.start[None]])
    with np.errstate(all="ignore"):
        tracks = each(lambda run: _track(plane, runners[run], trajectories[run]))
    return Projection(
        plane=plane,
        places=[track.places for track in tracks],
        view=_view(training, plane, tracks),
        held=_held(plane, tracks),
        held_by_run=[_held(plane, [track]) for track in tracks],
        barrier=_barrier(training.network, paths[0][-1], paths[1][-1]) if training.plane_name == "between" else None,
    )


@dataclass(frozen=True, eq=False)
class ProjectedRunner(Runner):
    """One run of a network. Its points are on the plane, and all else is the network's own."""

    training: Training
    index: int

    @property
    def cache_key(self) -> Hashable:
        return self.training.cache_key, self.index

    @property
    def whole(self) -> ArrayRunner:
        return self.training.runners[self.index]

    @property
    def work(self) -> float:
        return self.training.work / len(self.training.runners)

    def run(self, loss_points: int | None = None) -> Trajectory:
        places = self.training.projection.places[self.index]
        made = self.training.trajectory(self.index)._replace(points=places, point_steps=None)
        if not (self.whole.batch and loss_points and loss_points < len(made.loss)):
            return made
        some = evenly_spaced(len(made.loss), loss_points)
        test_loss = None if made.test_loss is None else made.test_loss[some]
        return made._replace(
            loss=made.loss[some],
            grad_norm=made.grad_norm[some],
            test_loss=test_loss,
            loss_steps=made.reading_steps[some],
        )


SceneRunner = RuleRunner | RecordedRunner | GivenRunner | ArrayRunner | ProjectedRunner
