"""The lowest point of standard benchmarks, beside SciPy's global optimizers; and a typed formula's answer."""

from statistics import geometric_mean, median

import numpy as np
import sympy
from benchmarks.critical import as_sympy
from benchmarks.timing import once, row
from scipy.optimize import differential_evolution, dual_annealing, shgo
from tests.helpers import reference

import saddlescope
from saddlescope.surfaces.gallery import GALLERY

_PEERS = {
    "shgo": shgo,
    "dual_annealing": lambda loss, box: dual_annealing(loss, box, rng=0),
    "differential_evolution": lambda loss, box: differential_evolution(loss, box, rng=0),
}


def _fastest_peer(scene: saddlescope.Scene, lowest: float) -> tuple[float, str] | None:
    """Of those that find the lowest loss, with their default settings."""
    axes, expression = as_sympy(scene)
    loss, box = sympy.lambdify([axes], expression, "math", cse=True), np.reshape(scene.view, (2, 2)).tolist()
    finders = [
        (median(once(lambda peer=peer: peer(loss, box)) for _ in range(3)), name)
        for name, peer in _PEERS.items()
        if peer(loss, box).fun <= lowest + 1e-4 * max(1, abs(lowest))
    ]
    return min(finders, default=None)


def _lowest_points() -> None:
    problems = reference("own_problems.json")["lowest"]
    cases = {case["name"]: {"f": case["f"], "view": case["view"]} for case in problems}
    cases |= {name: {"f": name} for name, entry in GALLERY.items() if entry.group not in ("shapes", "stalls")}
    row("benchmark", "ms, compiling included", "ms", "gap to the bound", "fastest that finds it", "its ms", "times")
    firsts, ratios = [], []
    for name, values in cases.items():
        saddlescope.cache.forget()
        scene = saddlescope.Scene(**values, runs=[], start=(1, 1))
        firsts.append(once(lambda scene=scene: saddlescope.lowest(scene)))
        found = saddlescope.lowest(scene)
        # A view that differs in its last digits is searched afresh.
        others = [scene.replaced(view=(*scene.view[:3], scene.view[3] * (1 + i * 1e-13))) for i in (1, 2, 3)]
        ours = median(once(lambda other=other: saddlescope.lowest(other)) for other in others)
        theirs, peer = _fastest_peer(scene, found.loss) or (np.nan, "none")
        ratios += [theirs / ours] * (peer != "none")
        row(name, firsts[-1], ours, found.loss - found.bound, peer, theirs, theirs / ours)
    row(
        "geometric mean",
        geometric_mean(ratios),
        "slowest first call, ms",
        max(firsts),
        "found by none",
        len(cases) - len(ratios),
    )


def _typed_formulas() -> None:
    def answer(f: str) -> None:
        scene = saddlescope.Scene(f=f)
        saddlescope.critical_points(scene)
        saddlescope.surface(scene)

    times = []
    for case in reference("own_problems.json")["no_view"]:
        saddlescope.cache.forget()
        times.append(once(lambda case=case: answer(case["f"])))
    row("a new textbook formula's view, points and grid: median ms", median(times), "slowest", max(times))


def main() -> None:
    saddlescope.critical_points(saddlescope.Scene(f="sin(x)*y"))
    _typed_formulas()
    _lowest_points()
