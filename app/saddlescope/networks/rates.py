"""Learning rates that suit a network."""

import numpy as np

from saddlescope import limits
from saddlescope.cache import cached
from saddlescope.networks.layout import Layout
from saddlescope.networks.network import NetworkLoss, network_loss
from saddlescope.optimize.array_runner import ArrayRunner
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.surfaces.framing import floored
from saddlescope.surfaces.losses import LOSSES
from saddlescope.surfaces.rows import Rows
from saddlescope.surfaces.spectrum import largest_eigenvalue

_ROWS, _STEPS, _TRIES = 200, 30, 12
_LARGEST_RATE = 0.5
_ADAM_REACH, _LARGEST_ADAM_RATE = 0.4, 0.02
"""A step of Adam may change a unit's sum by its rate times its number of inputs."""


def _falls(sample: NetworkLoss, seed: int, rate: float) -> bool:
    start = sample.layout.first_weights(seed)
    runner = ArrayRunner(objective=sample, rule=OPTIMIZERS["gd"].rule, params={"lr": rate}, start=start, steps=_STEPS)
    losses = runner.run().loss
    return len(losses) > _STEPS and bool((np.diff(losses) <= 1e-9 * losses[0]).all())


@cached(lambda _: 0)
def network_rates(layout: Layout, rows: Rows, seed: int) -> tuple[float, ...]:
    """For gallery.RACERS. Gradient descent's makes the loss of some rows fall at each of its first steps."""
    sample = network_loss(layout, rows.taken(np.random.RandomState(0).permutation(len(rows))[:_ROWS]))
    limits.check_work(4 * _STEPS * sample.cost)
    sharpness = largest_eigenvalue(sample, layout.first_weights(seed), tolerance=0.05)[0]
    rate = floored(float(np.clip(1 / sharpness, 1e-100, _LARGEST_RATE)) if sharpness > 0 else _LARGEST_RATE)
    for _ in range(_TRIES):
        if _falls(sample, seed, rate):
            break
        rate = floored(rate / 2)
    if not LOSSES[layout.loss].mean:  # a sum is steeper on all rows than on some
        rate = floored(rate * sample.row_count / len(rows))
    adam = floored(min(_LARGEST_ADAM_RATE, _ADAM_REACH / max(layout.sizes[:-1])))
    return rate, floored(rate / 3), floored(adam / 4), adam
