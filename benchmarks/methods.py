"""Line searches and their kin: paths beside SciPy, and a map of BFGS beside compiled JAX."""

from collections.abc import Callable
from statistics import geometric_mean
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
import sympy
from benchmarks.peers import SURFACES, Loss
from benchmarks.timing import row, server, side_by_side
from jax.scipy.optimize import minimize as jax_minimize
from scipy.optimize import minimize

import saddlescope
from saddlescope.surfaces.surface import lattice

PROBLEMS: dict[str, tuple[str, Loss]] = {title: (formula, loss) for title, (formula, loss, _) in SURFACES.items()}
PROBLEMS["Rosenbrock"] = "(1 - x)^2 + 100(y - x^2)^2", lambda x, y, m: (1 - x) ** 2 + 100 * (y - x**2) ** 2
METHODS = {"cg": "CG", "bfgs": "BFGS", "trust_region": "trust-exact", "nelder_mead": "Nelder-Mead"}
START, VIEW, STEPS, TOLERANCE = (-1.2, 0.9), (-3, 3, -3, 3), 200, 1e-10


def with_scipy(loss: Loss, method: str) -> Callable[[], Any]:
    """With exact derivatives in plain floats, which is the fastest way to give them."""
    place = sympy.symbols("x y")
    formula = loss(*place, sympy)
    parts = formula, [formula.diff(axis) for axis in place], sympy.hessian(formula, place).tolist()
    value, gradient, hessian = (sympy.lambdify([place], part, "math", cse=True) for part in parts)
    simplex = np.vstack([START, START + 0.5 * np.eye(2)])
    arguments: dict[str, Any] = {"jac": lambda p: np.array(gradient(p.tolist())), "options": {"gtol": TOLERANCE}}
    if method == "trust-exact":
        arguments["hess"] = lambda p: np.array(hessian(p.tolist()))
    elif method == "Nelder-Mead":
        arguments = {"options": {"initial_simplex": simplex, "xatol": TOLERANCE / 2, "maxiter": STEPS}}
    return lambda: minimize(lambda p: value(p.tolist()), START, method=method, **arguments)


def path(title: str, name: str) -> float:
    formula, loss = PROBLEMS[title]
    scene = saddlescope.Scene(f=formula, start=START, steps=STEPS, runs=[{"optimizer": name}])
    peer = with_scipy(loss, METHODS[name])
    (found,) = saddlescope.paths(scene)
    assert found.verdict == "minimum"
    ours, theirs = side_by_side(lambda: saddlescope.paths(scene), peer, repeats=51)
    row(title, name, ours, theirs, theirs / ours, found.evaluations and found.evaluations.loss, peer().nfev)
    return theirs / ours


def with_jax(loss: Loss) -> list[Callable[[Any], Any]]:
    """Its own BFGS, and optax's L-BFGS. Each runs until the gradient is below 1e-5, JAX's default."""

    def value(theta: Any) -> Any:
        return loss(theta[0], theta[1], jnp)

    def own(start: Any) -> Any:
        return jax_minimize(value, start, method="BFGS", options={"maxiter": STEPS}).x

    def limited(start: Any) -> Any:
        solver, evaluate = optax.lbfgs(memory_size=2), optax.value_and_grad_from_state(value)

        def step(carry: Any) -> Any:
            theta, state = carry
            height, slope = evaluate(theta, state=state)
            update, state = solver.update(slope, state, theta, value=height, grad=slope, value_fn=value)
            return optax.apply_updates(theta, update), state

        def going(carry: Any) -> Any:
            count, slope = (optax.tree.get(carry[1], name) for name in ("count", "grad"))
            return (count == 0) | ((count < STEPS) & (jnp.linalg.norm(slope) > 1e-5))

        return jax.lax.while_loop(going, step, (start, solver.init(start)))[0]

    return [jax.jit(jax.vmap(run)) for run in (own, limited)]


def basins(title: str, post: Callable[..., bytes]) -> float:
    formula, loss = PROBLEMS[title]
    body = {"f": formula, "view": VIEW, "steps": STEPS, "runs": [{"optimizer": "bfgs"}]}
    scene, starts = saddlescope.Scene(**body), jnp.array(lattice(VIEW, 256)[1])
    assert saddlescope.basins(scene, size=256).unsettled < 0.01
    peers = [lambda run=run: run(starts).block_until_ready() for run in with_jax(loss)]
    calls = lambda: saddlescope.basins(scene, size=256), lambda: post("basins", **body, size=256), *peers
    ours, http, *theirs = side_by_side(*calls, repeats=1)
    row(title, ours, http, *theirs, min(theirs) / ours)
    return min(theirs) / ours


def main() -> None:
    row("surface", "optimizer", "ms", "SciPy ms", "times SciPy", "losses", "SciPy's")
    ratios = [path(title, name) for name in METHODS for title in PROBLEMS]
    row("geometric mean", geometric_mean(ratios), "least", min(ratios))
    row("surface", "map of bfgs, ms", "over HTTP", "JAX's BFGS", "optax's L-BFGS", "times the faster")
    with server() as (post, _):
        ratios = [basins(title, post) for title in PROBLEMS]
    row("geometric mean", geometric_mean(ratios), "least", min(ratios))
