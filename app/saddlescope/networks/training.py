"""All the runs of a network, and the plane on which they are drawn."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats, evenly_spaced
from saddlescope.cache import cached
from saddlescope.errors import blame
from saddlescope.networks import directions
from saddlescope.networks.directions import PlaneName
from saddlescope.networks.network import NetworkLoss
from saddlescope.networks.plane import Plane, PlaneSurface
from saddlescope.optimize.array_runner import ArrayRunner, kept_trajectory
from saddlescope.optimize.recorded_runner import RecordedRunner
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.trajectory import Runner, Trajectory
from saddlescope.surfaces.framing import middle, view_around
from saddlescope.surfaces.spectrum import DIRECTION_PRODUCTS, product_work
from saddlescope.surfaces.surface import View
from saddlescope.work import in_parallel, mapped_in_parallel, one_blas_thread

_KEPT_BYTES = 48 << 20
"""For the weights of all runs' steps."""
_COMPONENT_POINTS, _COMPONENT_BYTES = 240, 24 << 20
"""Of all runs together, for their principal components."""
_FLOWN = 10
"""Steps whose loss is above this many times the first play no part in choosing a plane or its view."""
_MARGIN = 0.25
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

    @cached_property
    def trajectories(self) -> list[Trajectory]:
        """In the space of all weights."""

        def trained(index: int) -> Trajectory:
            with blame(f"runs.{index}"):
                return kept_trajectory(self.runners[index])

        indices = range(len(self.runners))
        if any(runner.step_work > _THREAD_WORK for runner in self.runners):
            return mapped_in_parallel(trained, indices)
        return list(map(trained, indices))

    @cached_property
    def projection(self) -> Projection:
        with one_blas_thread():
            return _projection(self)

    @property
    def surface(self) -> PlaneSurface:
        return PlaneSurface(self.network, self.projection.plane)

    def weights_at(self, run: int, step: int) -> Floats:
        """A step whose weights were not kept is made again."""
        trajectory, runner = self.trajectories[run], self.runners[run]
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
            return directions.random_plane(training.network.layout, paths[0][-1], training.seed)
        case "hessian":
            return directions.sharpest_plane(training.network, paths[0][-1], training.start)
        case "between":
            return directions.plane_between(training.start, [path[-1] for path in paths[:2]])


def _places(plane: Plane, runner: ArrayRunner, trajectory: Trajectory) -> Floats:
    """The plane is known only after all runs, so one that kept only some steps is made again."""
    if trajectory.point_steps is None:
        return plane.places_of(trajectory.points.T).T.copy()
    steps = islice(runner.positions(passes_before=1), trajectory.last_step + 1)
    return np.array([plane.places_of(weights) for weights in steps]).T.copy()


def _held(plane: Plane, paths: list[Floats]) -> float | None:
    if not any((path != paths[0][0]).any() for path in paths):
        return None
    mean = sum(path.sum(axis=0) for path in paths) / sum(map(len, paths))
    places = plane.places_of(np.vstack(paths)) - plane.places_of(np.asarray(mean))
    along = np.vdot(places @ (plane.directions @ plane.directions.T), places)
    return min(1.0, float(along / sum(np.vdot(point - mean, point - mean) for path in paths for point in path)))


def _view(training: Training, plane: Plane, places: list[Floats]) -> View:
    shown = [own[:, : _tame_steps(each) + 1].T for own, each in zip(places, training.trajectories, strict=True)]
    points = np.vstack([plane.places_of(training.start), *shown])
    if training.plane_name == "random":
        return view_around(np.zeros(2), np.full(2, max(1.0, (1 + _MARGIN) * abs(points).max())))
    sides = np.ptp(points, axis=0)
    longest = sides.max() if sides.max() > 1e-9 else 1.0
    return view_around(middle(points), np.maximum(sides, longest / 2) / 2 + _MARGIN * longest / 2)


def _barrier(network: NetworkLoss, first: Floats, second: Floats) -> float:
    line = PlaneSurface(network, Plane(first, np.array([second - first, 0 * first])))
    losses = line.losses(np.linspace((0, 0), (1, 0), _LINE_POINTS))
    return float(losses.max() - max(losses[0], losses[-1]))


@cached(lambda made: 60 * len(made.plane.origin) + sum(own.nbytes for own in made.places))
def _projection(training: Training) -> Projection:
    limits.check_work(training.work)
    runners, trajectories = training.runners, training.trajectories
    points = min(_COMPONENT_POINTS, _COMPONENT_BYTES // training.start.nbytes)
    paths = [_sampled_weights(each, max(2, points // len(runners))) for each in trajectories]
    plane, places = _plane(training, paths or [training.start[None]]), [np.empty(0)] * len(runners)

    def project(index: int) -> None:
        places[index] = _places(plane, runners[index], trajectories[index])

    with np.errstate(all="ignore"):
        in_parallel(project, range(len(runners)))
    return Projection(
        plane=plane,
        places=places,
        view=_view(training, plane, places),
        held=_held(plane, paths),
        held_by_run=[_held(plane, [path]) for path in paths],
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
        return self.training.trajectories[self.index]._replace(points=places, point_steps=None)


SceneRunner = RuleRunner | RecordedRunner | ArrayRunner | ProjectedRunner
