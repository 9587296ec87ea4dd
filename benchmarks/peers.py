"""The same work in JAX with optax: jit, scan and vmap, in float64."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import optax

jax.config.update("jax_enable_x64", True)

Loss = Callable[..., Any]
"""Of x and y, and the module that holds sin, cos and exp."""

SURFACES: dict[str, tuple[str, Loss, float]] = {
    "polynomial": (
        "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
        lambda x, y, m: (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2,
        0.002,
    ),
    "trigonometric": (
        "20 + x^2 + y^2 - 10cos(2pi x) - 10cos(2pi y)",
        lambda x, y, m: 20 + x**2 + y**2 - 10 * m.cos(2 * m.pi * x) - 10 * m.cos(2 * m.pi * y),
        0.001,
    ),
    "exponential": (
        "x^2 + y^2 - 3exp(-((x-1)^2 + y^2)/0.3) - 2exp(-((x+1)^2 + (y-0.4)^2)/0.2)",
        lambda x, y, m: (
            x**2 + y**2 - 3 * m.exp(-((x - 1) ** 2 + y**2) / 0.3) - 2 * m.exp(-((x + 1) ** 2 + (y - 0.4) ** 2) / 0.2)
        ),
        0.01,
    ),
}
OPTIMIZERS: dict[str, Callable[[float], Any]] = {
    "gd": optax.sgd,
    "momentum": lambda lr: optax.sgd(lr, momentum=0.9),
    "adam": optax.adam,
}
OTHER_OPTIMIZERS: dict[str, Callable[[float], Any]] = {
    "nesterov": lambda lr: optax.sgd(lr, momentum=0.9, nesterov=True),
    "rmsprop": lambda lr: optax.rmsprop(lr, eps_in_sqrt=False),
    "adabelief": lambda lr: optax.adabelief(lr),
    "lion": lambda lr: optax.lion(lr, weight_decay=0),
}


def rate(name: str, gd_rate: float) -> float:
    return gd_rate if name in ("gd", "momentum", "nesterov") else 0.02


def compiled(loss: Loss, optimizer: Any, steps: int, keep_path: bool, many: bool) -> Callable[[Any], Any]:
    """From a start (or with `many`, an array of them) to its path or its end."""
    gradient = jax.grad(lambda theta: loss(theta[0], theta[1], jnp))

    def run(start: Any) -> Any:
        def step(carry: Any, _: None) -> Any:
            theta, state = carry
            update, state = optimizer.update(gradient(theta), state, theta)
            theta = optax.apply_updates(theta, update)
            return (theta, state), theta if keep_path else None

        (end, _), path = jax.lax.scan(step, (start, optimizer.init(start)), length=steps)
        return path if keep_path else end

    function = jax.jit(jax.vmap(run) if many else run)
    return lambda starts: function(starts).block_until_ready()
