"""Line searches, quasi-Newton, trust regions and the simplex, against closed forms and SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize, rosen, rosen_der, rosen_hess

import saddlescope
from helpers import SEARCHING, path_of
from saddlescope import Scene
from saddlescope.api.exports import to_json
from saddlescope.api.maps import tune
from saddlescope.api.shown.runs import shown_paths, shown_step
from saddlescope.api.steps import step, trace

START = (-1.2, 1.0)
STARTS = [START, *map(tuple, np.random.default_rng(0).uniform(-2, 2, (5, 2)))]


def points(path):
    return np.stack([path.x, path.y], axis=-1)


def scene_of(f, start, optimizer, steps=200, **params):
    return Scene(f=f, start=start, steps=steps, runs=[{"optimizer": optimizer, "params": params}])


@pytest.mark.parametrize("gamma", [0.1, 3, 10, 1000])
def test_boyd_and_vandenberghes_zigzag(gamma):
    path, k = path_of(f"(x^2 + {gamma}y^2)/2", (gamma, 1), "gd_exact", 25), np.arange(26)
    ratio = (gamma - 1) / (gamma + 1)
    np.testing.assert_allclose(points(path), np.c_[gamma * ratio**k, (-ratio) ** k], rtol=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_conjugate_gradient_ends_a_quadratic_in_two_steps(seed):
    generator = np.random.default_rng(seed)
    root, bottom, start = (
        generator.normal(size=(2, 2)),
        *10.0 ** generator.integers(-2, 3) * generator.normal(size=(2, 2)),
    )
    constants = dict(zip("abcdpq", [*root.ravel(), *bottom], strict=True))
    f = "(a*(x - p) + b*(y - q))^2 + (c*(x - p) + d*(y - q))^2 + 5"
    (path,) = saddlescope.paths(Scene(f=f, constants=constants, start=start, runs=[{"optimizer": "cg"}]))
    np.testing.assert_allclose(points(path)[2], bottom, atol=1e-7 * abs(start - bottom).max())
    assert path.verdict == "minimum" and len(path.x) < 6


@pytest.mark.parametrize("f", ["rastrigin", "himmelblau", "ackley", "six_hump_camel", "hills"])
def test_an_exact_search_stops_at_the_first_minimum(f):
    for start in STARTS:
        scene = scene_of(f, start, "gd_exact", 1)
        gradient, along = scene.surface.gradient(np.array(start)), np.linspace(0, 12, 24_001)
        line = start - np.outer(along, gradient / np.linalg.norm(gradient))
        first = np.flatnonzero(np.diff(scene.surface.losses(line)) > 0)[0]
        np.testing.assert_allclose(points(saddlescope.paths(scene)[0])[1], line[first], atol=1e-3)


@pytest.mark.parametrize("params", [{}, {"lr": 0.3, "shrink": 0.8, "c1": 0.4}])
def test_backtracking_step_by_step(params):
    lr, shrink, c1 = ({"lr": 1, "shrink": 0.5, "c1": 1e-4} | params).values()
    wanted, losses = [np.array(START)], 1
    for _ in range(40):
        x, g, a = wanted[-1], rosen_der(wanted[-1]), lr
        losses += 1
        while rosen(x - a * g) > rosen(x) - c1 * a * g @ g:
            a, losses = shrink * a, losses + 1
        wanted.append(x - a * g)
    path = path_of("rosenbrock", START, "gd_armijo", 40, **params)
    np.testing.assert_allclose(points(path), wanted, rtol=1e-10)
    assert vars(path.evaluations) == {"loss": losses, "gradient": 40, "hessian": 0}


@pytest.mark.parametrize("start", STARTS)
def test_every_step_of_bfgs_meets_wolfes_conditions_along_its_direction(start):
    inverse, visited = np.eye(2), points(path_of("rosenbrock", start, "bfgs", 15))
    for x, s in zip(visited, np.diff(visited, axis=0), strict=False):
        g, y, p = rosen_der(x), rosen_der(x + s) - rosen_der(x), -inverse @ rosen_der(x)
        np.testing.assert_allclose(s / np.linalg.norm(s), p / np.linalg.norm(p), atol=1e-6)
        assert rosen(x + s) <= rosen(x) + 1e-4 * g @ s and abs((g + y) @ s) <= 0.9 * abs(g @ s)
        turn = np.eye(2) - np.outer(s, y) / (y @ s)
        inverse = turn @ inverse @ turn.T + np.outer(s, s) / (y @ s)


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize(
    ("name", "method", "factor"), [("bfgs", "BFGS", 2), ("trust_region", "trust-exact", 2), ("cg", "CG", 10)]
)
def test_ends_and_evaluations_beside_scipy(start, name, method, factor):
    hessian = {"hess": rosen_hess} if name == "trust_region" else {}
    theirs = minimize(rosen, start, method=method, jac=rosen_der, options={"gtol": 1e-10}, **hessian)
    path = path_of("rosenbrock", start, name, 200)
    np.testing.assert_allclose(points(path)[-1], theirs.x, atol=1e-7)
    assert path.verdict == "minimum" and 0.5 < path.evaluations.loss / theirs.nfev < factor


@pytest.mark.parametrize(
    ("f", "function", "start"),
    [
        *(("rosenbrock", rosen, start) for start in STARTS[:3]),
        ("20 + x^2 + y^2 - 10cos(6x) - 10cos(6y)", lambda p: 20 + p @ p - 10 * np.cos(6 * p).sum(), (2.4, 1.33)),
        ("sqrt(|x - 0.123|) + sqrt(|y|)", lambda p: np.sqrt(abs(p - [0.123, 0])).sum(), (1.1, 2.37)),
        ("w^4 - 3w^2 + w", lambda p: p[0] ** 4 - 3 * p[0] ** 2 + p[0], (2.3,)),
    ],
)
def test_nelder_meads_vertices_and_evaluations_are_scipys(f, function, start):
    steps, simplex = 20 * len(start), np.vstack([start, start + 0.7 * np.eye(len(start))])
    options = {"initial_simplex": simplex, "maxiter": steps + 1, "xatol": 0, "fatol": 0, "return_all": True}
    theirs = minimize(function, start, method="Nelder-Mead", options=options)
    scene = scene_of(f, start, "nelder_mead", steps, size=0.7)
    path = saddlescope.paths(scene)[0]
    np.testing.assert_allclose(np.transpose([path.x, path.y][: len(start)])[1:], theirs.allvecs[1:], atol=1e-9)
    corners = {tuple(trace(scene).variables[name][:, -1].round(9)) for name in "ABC"}
    assert corners == set(map(tuple, theirs.final_simplex[0].round(9)))
    revisits = 3 if len(start) == 1 else 0  # on a line it comes back to points that it has just tried
    assert vars(path.evaluations) == {"loss": theirs.nfev - revisits, "gradient": 0, "hessian": 0}


@pytest.mark.parametrize("seed", range(12))
def test_a_trust_regions_step_is_the_lowest_of_its_circle(seed):
    generator = np.random.default_rng(seed)
    a, b, c, p, q = generator.normal(size=5) * [1, seed % 2, 1, seed % 3 > 0, seed % 4 > 0]
    scene = Scene(
        f="a*x^2 + b*x*y + c*y^2 + p*x + q*y",
        constants={"a": a, "b": b, "c": -abs(c) if seed < 8 else abs(c), "p": p, "q": q},
        view=(-2, 2, -2, 2),
        start=(0, 0),
        steps=1,
        runs=[{"optimizer": "trust_region"}],
    )
    radii, angles = np.meshgrid(np.linspace(0, 1, 101), np.linspace(0, 2 * np.pi, 721))
    disc = np.c_[(radii * np.cos(angles)).ravel(), (radii * np.sin(angles)).ravel()]
    (path,) = saddlescope.paths(scene)
    assert np.hypot(path.x[-1], path.y[-1]) <= 1 + 1e-9 and path.loss[-1] <= scene.surface.losses(disc).min() + 1e-12


@pytest.mark.parametrize("start", [(0, 0), (1, 0), (1e-9, 0)])
@pytest.mark.parametrize("f", ["x^2 - y^2 + y^4", "(x + y)^2 - (x - y)^2 + (x - y)^4"])
def test_a_trust_region_leaves_a_saddle(f, start):
    assert path_of(f, start, "trust_region", 100).verdict == "minimum"


@pytest.mark.parametrize("name", SEARCHING)
@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e6)])
def test_any_scale_of_the_loss_will_do(name, scale, offset):
    params = {"lr": 1 / scale} if name == "gd_armijo" else {}
    path = path_of(f"{scale}*((x - 1)^2 + 4(y + x^2/9)^2) + {offset}", (3, 2), name, 400, **params)
    assert path.verdict == "minimum" and points(path)[-1] == pytest.approx([1, -1 / 9], abs=1e-3)


@pytest.mark.parametrize("name", SEARCHING)
def test_they_keep_inside_the_domain_and_fit_data(name):
    assert path_of("-log(x) - log(y) - log(1 - x - y)", (0.05, 0.8), name, 200).verdict == "minimum"
    scene = Scene(data={"x": [0, 1, 2, 3], "y": [1, 3.5, 4.5, 7]}, steps=400, runs=[{"optimizer": name}])
    assert points(saddlescope.paths(scene)[0])[-1] == pytest.approx(np.polyfit(scene.data.x, scene.data.y, 1), abs=1e-6)


@pytest.mark.parametrize("name", ["cg", "bfgs", "trust_region", "nelder_mead"])
def test_a_badly_scaled_fit_is_known_to_be_solved(name):
    x = np.linspace(80, 760, 14)
    data = {"x": x, "y": 240 * (1 - np.exp(-5.5e-4 * x)) + 0.1 * np.sin(x)}
    scene = Scene(data=data, model="a*(1 - exp(-b*x))", start=(500, 1e-4), steps=900, runs=[{"optimizer": name}])
    (path,) = saddlescope.paths(scene)
    assert path.verdict == "minimum" and path.loss[-1] == pytest.approx(saddlescope.best_fit(scene).loss)


def test_the_top_of_powells_narrow_valley_is_not_called_a_minimum():
    assert "minimum" not in path_of("(10^4*x*y - 1)^2 + (exp(-x) + exp(-y) - 1.0001)^2", (0, 1), "gd_exact", 500).reason


@pytest.mark.parametrize("name", ["gd_exact", "cg", "bfgs", "trust_region", "nelder_mead"])
@pytest.mark.parametrize(("f", "start"), [("t^3", (-1,)), ("x + y^2", (1, 1))])
def test_a_loss_without_a_bottom_is_no_plateau(f, start, name):
    path = path_of(f, start, name, 300)
    assert path.verdict == ("diverged" if path.loss[-1] < -1e10 else "moving")


def test_a_minimum_on_a_kink_is_one_basin():
    targets = saddlescope.basins(Scene(f="|x| + 2|y|", runs=[{"optimizer": "gd_exact"}]), size=32).targets
    assert [(target.x, target.y) for target in targets if target.kind == "minimum"] == [(0, 0)]


def test_a_search_that_is_stuck_on_a_kink_says_so():
    path = path_of("|x| + 2|y|", (1, 1.3), "gd_exact", 100)
    assert (path.verdict, path.x[-1]) == ("resting", pytest.approx(0.35)) and "no way on" in path.reason
    assert len(path.x) < 10 and path.evaluations.loss > 100


def test_the_race_counts_evaluations_and_takes_rules_with_nothing_to_tune():
    runs = [{"optimizer": name} for name in ("gd_exact", "gd", "nelder_mead", "gd_armijo", "bfgs")]
    scene = Scene(f="x^2 + 3y^2", start=(3, 1), steps=100, runs=runs)
    board = tune(scene).leaderboard
    by_run = {entry.run: entry for entry in board}
    assert by_run[0].steps <= by_run[1].steps + 1 and board.index(by_run[1]) < board.index(by_run[0])
    for entry in board:
        tuned = scene_of(scene.f, scene.start, runs[entry.run]["optimizer"], entry.steps, **entry.params)
        assert entry.evaluations == saddlescope.paths(tuned)[0].evaluations.total


def test_a_rule_with_nothing_to_tune_races_on_large_data():
    (entry,) = tune(Scene(data={"set": "line", "rows": 60_000}, steps=100, runs=[{"optimizer": "bfgs"}])).leaderboard
    assert entry.steps < 6


def test_a_step_of_a_line_search_shows_its_trials():
    scene = scene_of("rosenbrock", START, "gd_armijo")
    search, g = step(scene, step=1).geometry.search, rosen_der(START)
    np.testing.assert_allclose(search.trials, 0.5 ** np.arange(11))
    np.testing.assert_allclose(search.trial_losses, [rosen(START - a * g) for a in search.trials])
    np.testing.assert_allclose(search.loss, [rosen(START - a * g) for a in search.a])
    np.testing.assert_allclose(search.armijo, rosen(START) - 1e-4 * search.a * (g @ g))
    assert search.taken == pytest.approx(0.5**10) and search.flat_enough is None


def test_a_step_shows_the_model_of_bfgs_the_circle_and_the_simplex():
    scene = scene_of("rosenbrock", START, "bfgs")
    before, made = step(scene, step=8), step(scene, step=9)
    (model,) = (shape.values for shape in made.geometry.shapes if shape.kind == "model")
    np.testing.assert_allclose(model @ before.move, made.gradient - before.gradient)  # the secant equation
    np.testing.assert_allclose(made.geometry.hessian, rosen_hess(made.theta))
    scene = scene_of("rosenbrock", START, "trust_region")
    for made in (step(scene, step=number) for number in range(1, 9)):
        circle, _, trial = (shape.values for shape in made.geometry.shapes)
        assert np.linalg.norm(trial - made.theta) <= circle.item() * (1 + 1e-9)
        assert str(made.geometry.said[0]) == ("accepted" if made.move.any() else "rejected")
    geometry = step(scene_of("x + 2y", (0, 0), "nelder_mead", size=1), step=1).geometry
    assert [shape.values.tolist() for shape in geometry.shapes][::3] == [
        [[0, 0], [1, 0], [0, 1]],
        [[0, 0], [1, 0], [1.5, -2]],
    ]
    assert str(geometry.said[0]) == "expand"


@pytest.mark.parametrize("name", SEARCHING)
@pytest.mark.parametrize(
    "surface",
    [
        {"f": "x^3 + y"},
        {"f": "t - log(t)", "start": [3]},
        {"f": "sqrt(|x|) + sqrt(y)", "start": [1, 1], "show": {"plot": "3d"}},
        {"f": "exp(x^2 + y^2)", "start": [20, 17]},
        {"data": {"set": "classes"}, "batch": 5},
    ],
)
def test_any_step_and_chart_can_be_shown_on_awkward_ground(surface, name):
    fields = {key: value for key, value in surface.items() if key != "batch"}
    scene = Scene(**fields, steps=400, runs=[{"optimizer": name, "batch": surface.get("batch")}])
    last = len(saddlescope.paths(scene)[0].x) - 1
    for number in {1, (last + 1) // 2, last} if last else ():
        shown = shown_step(scene, step=number)
        assert shown.step.geometry.shapes and to_json(shown)
    for chart in ("both", "gap", "distance", "rate", "sharpness"):
        drawn = shown_paths(scene.model_copy(update={"show": {"chart": chart}})).charts[0]
        assert drawn.y.low < drawn.y.high < np.inf and (drawn.lines or drawn.missing) and to_json(drawn)
