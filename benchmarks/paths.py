"""Paths through the Python call, beside compiled JAX and torch.optim."""

from importlib.util import find_spec
from statistics import geometric_mean

import jax.numpy as jnp
import numpy as np
from benchmarks.peers import OPTIMIZERS, SURFACES, Loss, compiled, rate
from benchmarks.timing import once, row, side_by_side

import saddlescope
from saddlescope.native.kernel import Kernel, Program

STARTS = [(0.3 * i - 1.1, 0.2 * i + 0.3) for i in range(6)]


def torch_milliseconds(loss: Loss, name: str, lr: float) -> float:
    import torch

    def run(start: tuple[float, float], steps: int) -> None:
        theta = torch.tensor(start, dtype=torch.float64, requires_grad=True)
        optimizer = (
            torch.optim.Adam([theta], lr) if name == "adam" else torch.optim.SGD([theta], lr, 0.9 * (name != "gd"))
        )
        for _ in range(steps):
            optimizer.zero_grad()
            loss(theta[0], theta[1], torch).backward()
            optimizer.step()

    run(STARTS[0], 10)
    return once(lambda: [run(start, 1_000) for start in STARTS])


def latency_bound(scene: saddlescope.Scene) -> float:
    """Milliseconds for the chain of updates alone: no loss, no checks, nothing stored, no Python."""
    runner = scene.rule_runner(0)
    kernel = Kernel(Program(runner.recurrence.updates, kind="run"))
    start, uniforms = np.array(runner.initial_state(kernel.state))[:, None], kernel.pack(runner.uniforms)
    return len(scene.runs) * side_by_side(lambda: kernel.run(start.copy(), 1_000_000, uniforms))[0] * runner.steps / 1e6


def case(surface: str, name: str, runs: int, steps: int) -> float:
    formula, loss, gd_rate = SURFACES[surface]
    lr, starts = rate(name, gd_rate), STARTS[:runs]
    scene = saddlescope.Scene(
        f=formula, steps=steps, runs=[{"optimizer": name, "params": {"lr": lr}, "start": s} for s in starts]
    )
    single, together = (
        compiled(loss, OPTIMIZERS[name](lr), steps, keep_path=True, many=many) for many in (False, True)
    )
    given, stacked = [jnp.array(start) for start in starts], jnp.array(starts)
    np.testing.assert_allclose(single(given[0])[:50, 0], saddlescope.paths(scene)[0].x[1:51], atol=1e-9)
    calls = (lambda: saddlescope.paths(scene), lambda: [single(start) for start in given], lambda: together(stacked))
    ours, theirs, batched = side_by_side(*calls, repeats=201 if runs > 1 else 7)
    (judged,) = side_by_side(lambda: [path.verdict for path in saddlescope.paths(scene)])
    slow = torch_milliseconds(loss, name, lr) / ours if runs > 1 and find_spec("torch") else ""
    row(
        f"{runs} x {steps:,}",
        surface,
        name,
        ours,
        latency_bound(scene),
        theirs,
        theirs / ours,
        batched / ours,
        slow,
        judged,
    )
    return theirs / ours


def main() -> None:
    row(
        "runs x steps",
        "surface",
        "optimizer",
        "ms",
        "latency bound, ms",
        "JAX ms",
        "times JAX",
        "times JAX with vmap",
        "times torch",
        "ms with verdicts",
    )
    ratios = [
        case(surface, name, *size)
        for size in ((6, 1_000), (1, 1_000_000))
        for surface in SURFACES
        for name in OPTIMIZERS
    ]
    row("geometric mean", geometric_mean(ratios), "least", min(ratios))
