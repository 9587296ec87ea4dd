"""Data scenes of 60,000 and 600,000 rows."""

from importlib.util import find_spec
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from benchmarks import peers
from benchmarks.timing import megabytes, once, row, server, side_by_side

import saddlescope


def torch_epoch(x: np.ndarray, y: np.ndarray) -> None:
    import torch

    theta, inputs, targets = torch.zeros(2, dtype=torch.float64, requires_grad=True), torch.tensor(x), torch.tensor(y)
    optimizer = torch.optim.SGD([theta], 0.001)
    for i in torch.randperm(len(x)).tolist():
        optimizer.zero_grad()
        ((theta[0] * inputs[i] + theta[1] - targets[i]) ** 2).backward()
        optimizer.step()


def one_epoch() -> None:
    run = {"optimizer": "gd", "params": {"lr": 0.001}, "batch": 1}
    scene = saddlescope.Scene(data={"set": "line"}, start=(0, 0), steps=60_000, runs=[run])
    rows, optimizer = scene.data.table, peers.OPTIMIZERS["gd"](0.001)
    x, y = jnp.array(rows.x), jnp.array(rows.y)

    def loss(theta: Any, x: Any, y: Any) -> Any:
        return jnp.mean((theta[0] * x + theta[1] - y) ** 2)

    @jax.jit
    def epoch(start: Any, order: Any) -> Any:
        def step(carry: Any, pair: Any) -> Any:
            update, state = optimizer.update(jax.grad(loss)(carry[0], *pair), carry[1])
            theta = optax.apply_updates(carry[0], update)
            return (theta, state), theta

        (end, _), path = jax.lax.scan(step, (start, optimizer.init(start)), (x[order], y[order]))
        return path, loss(start, x, y), loss(end, x, y)

    random, start = np.random.default_rng(0), jnp.zeros(2)
    ours, theirs, usual = side_by_side(
        lambda: saddlescope.paths(scene, loss_points=2),
        lambda: jax.block_until_ready(epoch(start, random.permutation(60_000))),  # numpy shuffles faster than JAX
        lambda: saddlescope.paths(scene),
        repeats=21,
    )
    row("one epoch at batch 1, ms", ours, "JAX", theirs, "times JAX", theirs / ours, "with 201 losses", usual)
    if find_spec("torch"):
        row("torch, ms", once(lambda: torch_epoch(rows.x, rows.y)))


def main() -> None:
    one_epoch()
    row("rows", "loss", "scene", "critical points", "coarse picture", "100 x 100 grid", "4 runs x 200 steps", "peak MB")
    for rows in (60_000, 600_000):
        with server() as (post, pid):
            for loss, name in (("mse", "line"), ("mae", "line"), ("cross_entropy", "classes")):
                body = {"data": {"set": name, "rows": rows}, "loss": loss}
                calls = [
                    ("describe", {}),
                    ("critical-points", {}),
                    ("shown/ground", {}),
                    ("surface", {"size": 100}),
                    ("paths", {}),
                ]
                times = [
                    once(lambda route=route, more=more, body=body: post(route, **body, **more)) for route, more in calls
                ]
                row(f"{rows:,}", loss, *times, megabytes(pid, "VmHWM"))
