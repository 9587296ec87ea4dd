"""Basin maps of 256 x 256 starts x 500 steps, beside compiled JAX. Both sides run every step."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from statistics import geometric_mean

import jax.numpy as jnp
import numpy as np
from benchmarks.peers import OPTIMIZERS, OTHER_OPTIMIZERS, SURFACES, Loss, compiled, rate
from benchmarks.timing import megabytes, once, row, server, side_by_side

import saddlescope
from saddlescope.formula.graph import apply, dependents, named
from saddlescope.native.kernel import BLOCK, Kernel, Program
from saddlescope.native.lowering import lower
from saddlescope.work import CORES

VIEW = (-4, 4, -4, 4)
STARTS = jnp.array(np.stack(np.meshgrid(*[np.linspace(-4, 4, 256)] * 2), axis=-1).reshape(-1, 2))
UNTUNED: dict[str, tuple[str, Loss, float]] = {
    "camel": (
        "(4 - 2.1x^2 + x^4/3)x^2 + xy + (4y^2 - 4)y^2",
        lambda x, y, m: (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2,
        0.0005,
    ),
    "tanh and log": (
        "log(1 + (x - y)^2) + tanh(xy)^2 + x^2/9",
        lambda x, y, m: m.log(1 + (x - y) ** 2) + m.tanh(x * y) ** 2 + x**2 / 9,
        0.05,
    ),
}


def scene_of(formula: str, name: str, lr: float) -> dict[str, object]:
    return {"f": formula, "view": VIEW, "steps": 500, "runs": [{"optimizer": name, "params": {"lr": lr}}]}


@cache
def nanoseconds(op: str) -> float:
    """What one such instruction on 8 lanes costs a core that does nothing else."""
    names = [named(f"a{i}") for i in range(5)]
    arguments = {"fma": (0.5, 1.0), "div": (1.0000001,), "sqrt": ()}[op]
    kernel = Kernel(Program({name: apply(op, name, *arguments) for name in names}, names))
    state = np.full((5, BLOCK), 1.7)
    return min(once(lambda: kernel.run(state, 1_000_000, b"")) for _ in range(5)) / (5 * kernel.lanes / 8)


def processor_limit(scene: saddlescope.Scene) -> float:
    """Milliseconds that the multipliers or the divider need for the map, whichever is busier, on all cores."""
    recurrence = scene.rule_runner(0).recurrence
    position = recurrence.landscape.position
    roots = lower(list(recurrence.updates.values()), inline=True)
    ops = Counter(node.op for node in dependents(roots, [*position, *sum(recurrence.memory.values(), ())]))
    multiplying = (ops["mul"] + ops["fma"] + len(position)) * nanoseconds("fma")
    dividing = ops["div"] * nanoseconds("div") + ops["sqrt"] * nanoseconds("sqrt")
    return max(multiplying, dividing) * 256**2 * 500 / 8 / CORES / 1e6


def case(title: str, formula: str, loss: Loss, gd_rate: float, name: str, post: Callable[..., bytes]) -> list[float]:
    lr = rate(name, gd_rate)
    optimizer, body = (OPTIMIZERS | OTHER_OPTIMIZERS)[name](lr), scene_of(formula, name, lr)
    peer, scene = compiled(loss, optimizer, 500, keep_path=False, many=True), saddlescope.Scene(**body)
    ours, http, theirs = side_by_side(
        lambda: saddlescope.basins(scene, size=256), lambda: post("basins", **body, size=256), lambda: peer(STARTS)
    )
    found, ends = saddlescope.basins(scene, size=256), np.array(peer(STARTS))
    places = np.array([(target.x, target.y) for target in found.targets] + [(np.nan, np.nan)] * 2)[found.cells.ravel()]
    assert np.mean(np.hypot(*(places - ends).T) > 0.2) < 0.01
    colds = []
    for _ in range(3):
        tilt = np.random.default_rng().uniform(0.01, 0.02)
        new = scene_of(f"{formula} + {tilt}x", name, lr)
        fresh = compiled(
            lambda x, y, m, tilt=tilt: loss(x, y, m) + tilt * x, optimizer, 500, keep_path=False, many=True
        )
        colds.append(
            (
                once(lambda new=new: saddlescope.basins(saddlescope.Scene(**new), size=256)),
                once(lambda fresh=fresh: fresh(STARTS)),
            )
        )
    cold, their_cold = np.median(colds, axis=0).tolist()
    row(title, name, ours, processor_limit(scene), theirs, theirs / ours, theirs / http, cold, their_cold / cold)
    return [theirs / ours, theirs / http, their_cold / cold]


def main() -> None:
    row("surface", "optimizer", "ms", "limit, ms", "JAX ms", "times JAX", "over HTTP", "new formula, ms", "times JAX")
    with server() as (post, _):
        ratios = {(title, name): case(title, *SURFACES[title], name, post) for title in SURFACES for name in OPTIMIZERS}
        warm, _, cold = zip(*ratios.values(), strict=True)
        http = [ratio[1] for (_, name), ratio in ratios.items() if name == "adam"]
        others = [case(title, *UNTUNED[title], name, post)[0] for title in UNTUNED for name in OTHER_OPTIMIZERS]
        for title, values in (("Python", warm), ("HTTP, adam", http), ("new formula", cold), ("untuned", others)):
            row(title, "geometric mean", geometric_mean(values), "least", min(values))
    with server() as (post, pid):
        for size in (256, 512, 1024):
            (spent,) = side_by_side(
                lambda size=size: post("basins", **scene_of("himmelblau", "adam", 0.02), size=size), repeats=3
            )
            row(f"side {size} over HTTP, ms", spent, "peak MB", megabytes(pid, "VmHWM"))
        six = {
            "f": "beale",
            "steps": 500,
            "runs": [{"optimizer": name} for name in [*OPTIMIZERS, *OTHER_OPTIMIZERS][:6]],
        }
        row(
            "tuning 6 runs x 500 steps, ms: first",
            once(lambda: post("tune", **six)),
            "again",
            *side_by_side(lambda: post("tune", **six)),
        )
