"""How a network's run ended, from its own loss, its whole gradient and its whole Hessian. The plane plays no part."""

import math

import numpy as np

from saddlescope.analysis.verdicts import Name, Verdict
from saddlescope.arrays import rounded
from saddlescope.cache import cached
from saddlescope.networks.network import NetworkLoss
from saddlescope.optimize.array_runner import ArrayRunner, kept_trajectory
from saddlescope.optimize.trajectory import Status, Trajectory
from saddlescope.surfaces.losses import SQUARED
from saddlescope.surfaces.spectrum import DIRECTION_PRODUCTS, ZERO_SHARE, newton_distance, product_work, spectrum_at
from saddlescope.text import Message
from saddlescope.work import one_blas_thread

_WORK = 2e9
"""For the Hessian at the end."""
_BLOWN_UP = 1e3
_LEVEL = 3e-3
"""A gradient below this share of the loss, or of the steepest one, is small enough to look at the Hessian."""
_NEAR = 1e-4
"""A critical point is near if Newton's step is below this share of the weights' length."""
_CLEARLY = 30
"""Beside a valley of minima an eigenvalue is as negative as the gradient is long. A saddle's is this much more."""
_NOTHING = 1e-12
"""No loss is below 0, so one that is this share of the first is as low as any."""
_STEADY = 0.02
"""A loss that falls by less than this share over the last quarter is not falling."""
_RISES = 0.25
"""A loss that rises at this share of its steps goes up and down."""


def _verdict(name: Name, key: str, **values: float) -> Verdict:
    shown = {label: rounded(value, 3) if isinstance(value, float) else value for label, value in values.items()}
    return Verdict(name, Message(f"verdict.{key}", **shown))


def _diverged(trajectory: Trajectory) -> Verdict | None:
    loss, step = trajectory.loss, trajectory.last_step
    if trajectory.status == Status.DIVERGED:
        overflowed = not np.isfinite(loss[-1]) or abs(trajectory.points[:, -1]).max() > 1e100
        return _verdict("diverged", "diverged_overflow" if overflowed else "diverged_nan", step=step + (not overflowed))
    if loss[-1] > _BLOWN_UP * loss[0] > 0:
        return _verdict("diverged", "network_blown_up", first=loss[0], loss=loss[-1])
    return None


def _level_slope(network: NetworkLoss, loss: float) -> float:
    """A gradient below this is small. That of a large squared error goes by the error, and any other's by 1."""
    return _LEVEL * min(loss, math.sqrt(loss) if network.layout.loss in SQUARED else 1.0)


def _on_level_ground(network: NetworkLoss, trajectory: Trajectory, *, falls: bool) -> Verdict | None:
    end, (first_loss, loss), slope = (
        np.array(trajectory.points[:, -1]),
        trajectory.loss[[0, -1]],
        trajectory.grad_norm[-1],
    )
    if DIRECTION_PRODUCTS * product_work(network) > 10 * _WORK:
        return None
    near = newton_distance(network, end, network.gradient(end)) <= _NEAR * np.linalg.norm(end)
    if not near and (falls or slope > _level_slope(network, loss)):
        return None
    found = spectrum_at(network, end, _WORK)
    facts = {"loss": loss, "slope": slope, "smallest": found.smallest, "largest": found.largest}
    zero = ZERO_SHARE * abs(found.largest) + _CLEARLY * slope
    if not near:
        return _verdict("plateau", "network_plateau", **facts)
    if found.smallest < -zero:
        return _verdict("saddle" if found.largest > zero else "maximum", "network_saddle", **facts)
    if found.largest <= 0:
        return _verdict("plateau", "flat")
    if found.eigenvalues is not None and found.smallest > zero:
        return _verdict("minimum", "network_minimum", **facts)
    if len(network.layout.sizes) == 2 or loss <= _NOTHING * first_loss:
        return _verdict("minimum", "network_lowest", **facts)
    return _verdict("resting", "network_undecided", **facts)  # with all weights 0, a deep one is at a saddle like this


@cached(lambda _: 0)
def judge_network(runner: ArrayRunner) -> Verdict:
    trajectory, network = kept_trajectory(runner), runner.objective
    assert isinstance(network, NetworkLoss)
    if verdict := _diverged(trajectory):
        return verdict
    losses, slope, step = trajectory.loss, float(trajectory.grad_norm[-1]), trajectory.last_step
    tail, loss = losses[-max(3, len(losses) // 4) :], float(losses[-1])
    half = max(1, len(tail) // 2)
    falls = bool(tail[-half:].mean() < (1 - _STEADY / 2) * tail[:half].mean())
    if step and slope <= max(_level_slope(network, loss), _LEVEL * trajectory.grad_norm.max()):
        with np.errstate(all="ignore"), one_blas_thread():
            verdict = _on_level_ground(network, trajectory, falls=falls)
        if verdict:
            return verdict
    if trajectory.status == Status.STOPPED:
        return _verdict("resting", "network_stopped", step=step, loss=loss, slope=slope)
    if not falls and (np.diff(tail) < 0).any() and np.mean(np.diff(tail) > 1e-12 * loss) >= _RISES:
        return _verdict("oscillating", "network_oscillating", low=tail.min(), high=tail.max())
    return _verdict("moving", "network_falling" if falls else "network_moving", loss=loss, slope=slope)
