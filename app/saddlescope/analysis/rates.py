"""How fast an error shrinks, as far as a run shows it. It is an observation, not a proof."""

import numpy as np

from saddlescope.arrays import Floats, Integers, rounded
from saddlescope.text import Message

_FEWEST = 8
"""Steps, for a rate that is fitted."""
_STRAIGHT = 0.8
"""The least share of its variance that a line must explain in each half."""
_LEAST_FALL = 0.1
"""Of the logarithm. A run that gains less is creeping, at no rate worth a name."""
_SAME_SLOPE = 0.12
_ABRUPT = 1e-9
"""A step that leaves this share of the error has left only rounding."""
_FAR_DOWN = 1e-3
"""Of its largest value. An error that is higher may have fallen thrice by chance."""
_QUADRATIC = 1.8


def _slope(x: Floats, y: Floats) -> float:
    """NaN unless the points fall along a line."""
    if len(x) < 3 or not np.ptp(y) or np.corrcoef(x, y)[0, 1] > -(_STRAIGHT**0.5):
        return np.nan
    return float(np.polyfit(x - x.mean(), y, 1)[0])


def _steady_slope(x: Floats, y: Floats, earlier: slice, later: slice) -> float | None:
    first, second = _slope(x[earlier], y[earlier]), _slope(x[later], y[later])
    return _slope(x[earlier.start :], y[earlier.start :]) if abs(first - second) <= _SAME_SLOPE * -second else None


def _accelerating(errors: Floats) -> Message | None:
    """Each of its last steps gains more digits than the steps before, on the whole."""
    gains = -np.diff(np.log(errors))
    if len(gains) < 3 or gains[-3:].min() <= 0 or errors[-2] > _FAR_DOWN * errors.max():
        return None
    doubling = (each[-2:] >= _QUADRATIC * each[-3:-1] for each in (gains, np.log(errors.max()) - np.log(errors)))
    if gains[-1] > np.log(100) and any(map(np.all, doubling)):
        return Message("rate.quadratic")
    recent, before = gains[-3:].mean(), gains[-9:-3].mean() if len(gains) > 3 else gains[0]
    return Message("rate.superlinear") if recent > np.log(10) and recent > 1.5 * before else None


def observed_rate(steps: Integers, errors: Floats, floor: float) -> Message | None:
    """Errors up to `floor` are only rounding."""
    if not len(errors) or not np.isfinite(errors).all():
        return None
    floor = max(floor, 1e-290)
    end = int(np.argmax(errors <= floor)) if errors.min() <= floor else len(errors)
    abrupt = np.flatnonzero(errors[1:4] <= _ABRUPT * errors[:-1][:3])
    if len(abrupt) and abrupt[0] < end and errors[abrupt[0]] > 1e-3 * errors[0]:
        return Message("rate.finite", steps=int(steps[abrupt[0] + 1]))
    steps, errors = steps[:end], errors[:end]
    if len(errors) < 2:
        return None
    moved = np.diff(errors, prepend=np.inf) != 0  # a rejected step says nothing of the rate
    if steps[-1] < len(steps) and (faster := _accelerating(errors[moved])):
        return faster
    quarter, half = np.searchsorted(steps, [steps[-1] / 4, steps[-1] / 2]).tolist()
    earlier, later, at, logs = slice(quarter, half + 1), slice(half, None), steps.astype(float), np.log(errors)
    if steps[-1] < _FEWEST or logs[quarter] - logs[-1] < _LEAST_FALL:
        return None
    if (slope := _steady_slope(at, logs, earlier, later)) is not None:
        return Message("rate.linear", factor=f"{np.exp(slope):.{max(3, 2 - int(np.log10(-slope)))}g}")
    if (slope := _steady_slope(np.log(np.maximum(at, 1)), logs, earlier, later)) is not None:
        return Message("rate.sublinear", power=rounded(-slope, 2))
    return None
