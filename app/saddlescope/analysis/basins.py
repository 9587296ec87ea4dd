"""Where a run ends from every start in the view."""

from dataclasses import dataclass, replace

import numpy as np

from saddlescope.analysis.maps import escaping
from saddlescope.analysis.motion import Motion
from saddlescope.analysis.verdicts import judge
from saddlescope.arrays import Finite, FiniteFloats, Floats, IntegerRows, Integers
from saddlescope.critical import boxes as bx
from saddlescope.critical.local import find_roots, kind_of
from saddlescope.critical.results import Kind, coordinates
from saddlescope.critical.search import find_critical
from saddlescope.errors import InputError
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.swarm import Watch, run_swarm
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.surface import View, lattice, sides, within

FAILED, UNSETTLED = -1, -2
NEAR = 0.015
"""A run ends at a target if it ends this near, as a share of the view's side or of the way it came."""
MOST_TARGETS = 50_000
_MOST_RINGS, _MOST_RESTS = 24, 6
_CROWD = 0.01
"""The share of the starts that must end together for a place of rest."""
_WIDEST_JITTER = 10
"""As a multiple of `NEAR`."""


@dataclass
class Target:
    x: Finite
    y: Finite | None
    kind: Kind
    loss: float
    group: int
    """Targets on one curve of critical points share this."""
    share: Finite = 0.0
    resting: bool = False
    """Runs come to rest there, though it is no critical point."""


@dataclass(frozen=True)
class Basins:
    x: FiniteFloats
    y: FiniteFloats | None
    targets: list[Target]
    cells: IntegerRows
    arrival: IntegerRows
    """The step after which the run stays near its end, to within a 32nd of the steps."""
    failed: Finite
    unsettled: Finite
    shrunk: bool


def _distinct(points: Floats, cell: Floats) -> tuple[Integers, Integers]:
    """One column for each occupied cell, and each column's cell. Neighbours mostly agree, so they go first."""
    with np.errstate(invalid="ignore"):
        keys = np.rint(points * (1 / cell[:, None]))
        keys = keys[0] + 2.0**26 * keys[-1]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    _, chosen, labels = np.unique(keys[firsts], return_index=True, return_inverse=True)
    return firsts[chosen], np.repeat(labels, np.diff(firsts, append=len(keys)))


def _target(place: Floats, kind: Kind, loss: float, group: int) -> Target:
    return Target(*coordinates(place), kind, float(loss), group)


def _smooth_targets(surface: FormulaSurface, ends: Floats, radii: Floats) -> tuple[list[Target], Integers]:
    labels, reach = np.full(len(ends), UNSETTLED), float(radii.max())
    close = np.flatnonzero(surface.jet(ends).step <= 2 * reach)
    roots = find_roots(surface, ends[close], reach / NEAR)
    found = np.flatnonzero(roots.converged & (abs(roots.at.point - ends[close]) <= radii).all(axis=1))
    targets: list[Target] = []
    for regular, cell in ((True, radii * 1e-4), (False, radii / 4)):
        members = found[roots.regular[found] == regular]
        if not len(members):
            continue
        chosen, which = _distinct(roots.at.point[members].T, cell)
        if len(chosen) > MOST_TARGETS:
            raise InputError("too_many_targets", limit=MOST_TARGETS)
        places, numbers = roots.at.point[members[chosen]], np.full(len(chosen), UNSETTLED)
        groups = np.arange(len(chosen))[:, None].tolist() if regular else _touching(places, radii)[:_MOST_RINGS]
        for group in groups:
            kind, first = kind_of(surface, roots, members[chosen[group[0]]], reach), len(targets)
            if kind:
                numbers[group] = first + np.arange(len(group))
                targets += [_target(places[i], kind, roots.at.loss[members[chosen[i]]], first) for i in group]
        labels[close[members]] = numbers[which]
    return targets, labels


def _touching(places: Floats, radii: Floats) -> list[list[int]]:
    boxes = bx.around(places, 3 * radii)
    hulls = map(bx.hull, bx.clusters(boxes))
    return [np.flatnonzero(within(tuple(hull.ravel()), places)).tolist() for hull in hulls]


def _add_kinks(surface: FormulaSurface, ends: Floats, radii: Floats, targets: list[Target], labels: Integers) -> None:
    """Newton's method finds no kink, so these come from a search of the region where the other runs ended."""
    left = np.flatnonzero(labels == UNSETTLED)
    low, high = np.quantile(ends[left], [0.02, 0.98], axis=0)
    found = find_critical(surface, tuple(np.stack([low - 2 * radii, high + 2 * radii], axis=-1).ravel().tolist()))
    groups = [(p.kind, p.loss, np.array([p.place])) for p in found.points if p.test == "kink"]
    groups += [(c.kind, c.loss, np.stack([c.x, c.y], axis=-1)) for c in found.curves if c.test == "kink"]
    for kind, loss, places in groups[:200]:
        first = len(targets)
        for place in places[_distinct(places.T, radii / 2)[0]]:
            near = left[(abs(ends[left] - place) <= radii).all(axis=1) & (labels[left] == UNSETTLED)]
            known = (
                i
                for i, each in enumerate(targets[:first])
                if each.kind == kind and (each.x, each.y) == coordinates(place)
            )
            if len(near) and (same := next(known, None)) is not None:  # other runs landed on it exactly
                labels[near] = same
            elif len(near):
                labels[near] = len(targets)
                targets.append(_target(place, kind, loss, first))


def _label(surface: FormulaSurface, ends: Floats, radii: Floats) -> tuple[list[Target], Integers]:
    chosen, which = _distinct(ends, radii / 16)
    places = ends[:, chosen].T
    targets, labels = _smooth_targets(surface, places, radii)
    if surface.landscape.may_kink and (labels == UNSETTLED).any() and abs(places).max() < 1e9 * radii.min():
        _add_kinks(surface, places, radii, targets, labels)
    return targets, labels.astype(np.int32)[which]


def _jitter(runner: RuleRunner, starts: Floats) -> Floats:
    """How far a few of the runs that ended near nothing swing at their end, along each axis."""
    some = starts[np.linspace(0, len(starts) - 1, 9, dtype=int)[1:-1]]
    motions = [Motion(replace(runner, start=tuple(start)).run(loss_points=2).points) for start in some]
    return np.asarray(np.quantile([np.ptp(motion.tail, axis=1) * motion.oscillates() for motion in motions], 0.7, 0))


def _add_rests(
    runner: RuleRunner, starts: Floats, ends: Floats, radii: Floats, targets: list[Target], cells: Integers
) -> None:
    """Where many runs end near no critical point, the verdict on one of them says whether they are at rest."""
    left = np.flatnonzero(cells == UNSETTLED)
    chosen, which = _distinct(ends[:, left], radii / 4)
    counts = np.bincount(which)
    for crowd in np.argsort(-counts, kind="stable")[:_MOST_RESTS]:
        cell = left[chosen[crowd]]
        if counts[crowd] < _CROWD * len(cells) or cells[cell] != UNSETTLED:
            continue
        one = replace(runner, start=tuple(starts[cell]))
        trajectory = one.run(loss_points=2)
        if judge(trajectory, runner.surface, one).name == "resting":
            near = (abs(ends[:, left].T - ends[:, cell]) <= radii).all(axis=1) & (cells[left] == UNSETTLED)
            cells[left[near]] = len(targets)
            targets.append(replace(_target(ends[:, cell], "unknown", trajectory.loss[-1], len(targets)), resting=True))


def map_basins(runner: RuleRunner, view: View, side: int, *, shrunk: bool) -> Basins:
    ticks, starts = lattice(view, side)
    surface, period = runner.surface, max(1, runner.steps // 32)
    ends = run_swarm(runner, starts.T, {}, Watch(tuple(NEAR * sides(view)), period=period))
    some = slice(None, None, max(1, len(starts) // 61))
    travel = abs(ends.points[:, some] - starts[some].T)[:, ~ends.failed[some]]
    radii = NEAR * np.maximum(
        sides(view), np.minimum(np.median(travel, axis=1), 1e3 * sides(view)) if travel.size else 0
    )
    if ends.failed.any():
        ends.points[:, ends.failed] = starts[0, :, None]
    targets, cells = _label(surface, ends.points, radii)
    unsettled_cells = np.flatnonzero((cells == UNSETTLED) & ~ends.failed)
    if len(unsettled_cells) > 0.05 * len(cells):
        jitter = np.minimum(_jitter(runner, starts[unsettled_cells]), _WIDEST_JITTER * radii)
        if (jitter > radii).any():
            targets, cells = _label(surface, ends.points, np.maximum(radii, jitter))
    if len(unsettled_cells):
        cells[escaping(runner, starts.T, {}, ends, cells == UNSETTLED)] = FAILED
    cells[ends.failed] = FAILED
    if (cells == UNSETTLED).mean() >= _CROWD:
        _add_rests(runner, starts, ends.points, radii, targets, cells)
    unsettled, failed, *shares = (np.bincount(cells + 2, minlength=len(targets) + 2) / len(cells)).tolist()
    for target, share in zip(targets, shares, strict=True):
        target.share = share
    arrival = ends.since.astype(np.int32).reshape(-1, side)
    return Basins(
        x=ticks[0],
        y=ticks[1] if len(ticks) > 1 else None,
        targets=targets,
        cells=cells.reshape(-1, side),
        arrival=arrival,
        failed=failed,
        unsettled=unsettled,
        shrunk=shrunk,
    )
