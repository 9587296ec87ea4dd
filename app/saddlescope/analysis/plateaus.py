"""Whether a run has stalled where the slope dies away like an exponential. A small learning rate is not that."""

import numpy as np

from saddlescope.analysis.motion import Motion, length, lengths
from saddlescope.arrays import Floats
from saddlescope.critical.bounds import UNDERFLOW
from saddlescope.critical.local import may_have_pole
from saddlescope.surfaces.objective import Jet, Objective

_STALLED = 0.35
"""A stalled run's tail is shorter than this share of the Newton step."""
_LOOKS = (3, 6, 12)
"""How many Newton steps away to look for an edge. On an exponential, each is a factor of e."""
_STEEPER = 30
"""At an edge the slope is this many times what the curvature at the run's end predicts."""
_STEADY_FALL = 0.05
"""A run that fell by this share of an edge's depth in its last quarter has not stalled."""
_SLOWED = 0.15
"""A run has slowed if its tail is below this share of its span, and never left if that is of a Newton step."""
_FADED = 1e-3
"""Twelve Newton steps down an exponential leave far less than this share of the slope."""
_SLOPE_LOST = 0.05
"""A run that has come down to a plateau has less than this share of its steepest slope."""


def _directions(here: Jet) -> Floats:
    """Unit vectors, one a row: all around in a plane, and else both ways along the slope and each eigenvector."""
    if here.point.shape[1] == 2:
        angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
        return np.column_stack([np.cos(angles), np.sin(angles)])
    ways = np.vstack([here.gradient / length(here.gradient[0]), here.eigenvectors[0]])
    return np.vstack([ways, -ways])


def _above_an_edge(objective: Objective, here: Jet, recent_fall: float) -> bool:
    """Whether it is far steeper lower down than the curvature here suggests. A pole is no edge."""
    directions = _directions(here)
    distances = np.repeat(np.multiply(_LOOKS, here.step[0]), len(directions))
    around = objective.jet(here.point + distances[:, None] * np.tile(directions, (len(_LOOKS), 1)))
    expected = length(here.gradient[0]) + abs(here.eigenvalues).max() * distances
    steeper = (lengths(around.gradient.T) > _STEEPER * expected) & (
        around.loss < here.loss - recent_fall / _STEADY_FALL
    )
    beyond = here.point + 1.3 * (around.point[steeper][:4] - here.point)
    return any(not may_have_pole(objective, here.point[0], place) for place in beyond)


def _fades(objective: Objective, here: Jet, *, downhill: bool) -> bool:
    """Whether Newton's method loses the slope without getting nearer to anything."""
    further = objective.newton(here.point, steps=12)
    if downhill and further.loss[0] > here.loss[0]:
        return False
    like_an_exponential = here.step[0] / 10 < further.step[0] < 10 * here.step[0]
    return bool(length(further.gradient[0]) < _FADED * length(here.gradient[0]) and like_an_exponential)


def on_plateau(objective: Objective, motion: Motion, *, stopped: float, has_target: bool, slope_left: float) -> bool:
    """A move below the share `stopped` of the span is none. `slope_left` is the last slope over the steepest."""
    with np.errstate(all="ignore"):
        here = objective.jet(motion.points[:, -1])
        reach, slope = float(here.step[0]), length(here.gradient[0])
        if slope < UNDERFLOW:
            return motion.last_move <= stopped * motion.span
        if not motion.tail_span < _STALLED * reach < np.inf:
            return False
        came_down = slope_left < _SLOPE_LOST and motion.tail_span < _SLOWED * motion.span
        steepens = here.gradient[0] @ here.hessian[0] @ here.gradient[0] < 0
        # Where the axes have unlike scales, a short way can still be a long fall.
        newton_fall = (abs(here.eigenvectors[0] @ here.gradient[0]) ** 2 / abs(here.eigenvalues[0])).sum()
        never_left = (
            motion.span < _SLOWED * reach and not objective.loss(motion.points[:, 0]) > here.loss[0] + newton_fall
        )
        recent_fall = max(0.0, objective.loss(motion.tail[:, 0]) - here.loss[0])
        if (came_down or steepens or never_left) and _above_an_edge(objective, here, recent_fall):
            return True
        if has_target or not (came_down or never_left) or not _fades(objective, here, downhill=not never_left):
            return False
        # A slope that one Newton step ends is a bowl's, whatever fades along another direction.
        return came_down or length(objective.newton(here.point, steps=1).gradient[0]) > _SLOPE_LOST * slope
