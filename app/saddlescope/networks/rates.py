"""Learning rates that suit a network."""

import numpy as np

from saddlescope import limits
from saddlescope.cache import cached
from saddlescope.networks.network import NetworkLoss
from saddlescope.optimize.array_runner import ArrayRunner
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.surfaces.framing import floored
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
def network_rates(network: NetworkLoss, seed: int) -> tuple[float, ...]:
    """For gallery.RACERS. Gradient descent's makes the loss of some rows fall at each of its first steps."""
    rows = np.random.RandomState(0).permutation(network.row_count)[:_ROWS]
    sample = network.on_rows(rows)
    limits.check_work(4 * _STEPS * sample.cost)
    sharpness = largest_eigenvalue(sample, network.layout.first_weights(seed), tolerance=0.05)[0]
    rate = floored(float(np.clip(1 / sharpness, 1e-100, _LARGEST_RATE)) if sharpness > 0 else _LARGEST_RATE)
    for _ in range(_TRIES):
        if _falls(sample, seed, rate):
            break
        rate = floored(rate / 2)
    # A sum of losses is steeper on all rows than on some.
    rate = floored(rate * (network.divisor / network.row_count) / (sample.divisor / sample.row_count))
    adam = floored(min(_LARGEST_ADAM_RATE, _ADAM_REACH / max(network.layout.sizes[:-1])))
    return rate, floored(rate / 3), floored(adam / 4), adam
