"""The search, beside SciPy's root finder from 40 x 40 starts with exact derivatives."""

import gc
from statistics import geometric_mean

import numpy as np
import sympy
from benchmarks.timing import once, row
from scipy.optimize import root
from tests.helpers import reference

import saddlescope
from saddlescope.formula.graph import Node, fold
from saddlescope.surfaces.gallery import GALLERY

_ARITHMETIC = {"add": "Add", "mul": "Mul", "pow": "Pow", "powi": "Pow", "abs": "Abs"}


def _sympy(node: Node, args: list[sympy.Expr]) -> sympy.Expr:
    if not args:
        return sympy.Symbol(node.name, real=True) if node.name else sympy.nsimplify(node.value, rational=True)
    own = {"sub": lambda a, b: a - b, "div": lambda a, b: a / b, "neg": lambda a: -a}.get(node.op)
    return (own or getattr(sympy, _ARITHMETIC.get(node.op, node.op)))(*args)


def as_sympy(scene: saddlescope.Scene) -> tuple[list[sympy.Symbol], sympy.Expr]:
    return [sympy.Symbol(name, real=True) for name in scene.axes], fold([scene.source.formula.graph], _sympy)[0]


def by_scipy(scene: saddlescope.Scene) -> tuple[float, int]:
    """Milliseconds, not counting the derivatives' set-up, and the distinct roots in the view."""
    axes, loss = as_sympy(scene)
    both = sympy.lambdify([axes], ([loss.diff(a) for a in axes], sympy.hessian(loss, axes).tolist()), "numpy", cse=True)
    x0, x1, y0, y1 = scene.view
    results = []
    with np.errstate(all="ignore"):
        spent = once(
            lambda: results.extend(
                root(both, (x, y), jac=True) for x in np.linspace(x0, x1, 40) for y in np.linspace(y0, y1, 40)
            )
        )
    inside = [r.x for r in results if r.success and x0 <= r.x[0] <= x1 and y0 <= r.x[1] <= y1]
    return spent, len({tuple(np.round(point + 1e-5 * np.pi, 3)) for point in inside})


def main() -> None:
    scenes = [{"f": name} for name, entry in GALLERY.items() if entry.group != "benchmarks"] + [
        {"f": case["f"], "view": case["view"]} for case in reference("critical_points.json")
    ]
    saddlescope.critical_points(saddlescope.Scene(f="sin(x)*y"))
    row("surface", "ms, compiling included", "points", "SciPy ms", "SciPy's points", "times SciPy")
    ratios, times = [], []
    for values in scenes:
        saddlescope.cache.forget()
        gc.collect()
        scene = saddlescope.Scene(**values, runs=[], start=(1, 1))
        times.append(once(lambda scene=scene: saddlescope.critical_points(scene)))
        theirs, count = by_scipy(scene)
        ratios.append(theirs / times[-1])
        row(values["f"][:24], times[-1], len(saddlescope.critical_points(scene).points), theirs, count, ratios[-1])
    row("geometric mean", geometric_mean(ratios), "slowest, ms", max(times))
