import copy
import pickle
import sys

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der, rosen_hess

import saddlescope
from helpers import STEPPING, path_of, reference
from saddlescope import InputError, Scene
from saddlescope.api.steps import step, trace
from saddlescope.native import kernel
from saddlescope.optimize import feeds
from saddlescope.optimize.optimizers import OPTIMIZERS, SCHEDULES
from saddlescope.scene import read

START = (-1.2, 1.1)


def points(path):
    return np.stack([path.x, path.y], axis=-1)


def by_rule(rule, params, steps=20, f="rosenbrock", **run):
    return saddlescope.paths(Scene(f=f, start=START, steps=steps, runs=[{"rule": rule, "params": params} | run]))[0]


@pytest.mark.parametrize("case", reference("torch_paths.json"), ids=lambda case: case["optimizer"])
def test_paths_match_torch(case):
    path = path_of(case["f"], case["start"], case["optimizer"], 30, **case["params"])
    np.testing.assert_allclose(points(path), case["path"], rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    ("optimizer", "params", "wanted"),
    [
        ("gd", {}, [0.9, 0.81, 0.729]),
        ("momentum", {}, [0.9, 0.72, 0.486]),
        ("momentum_ema", {}, [0.99, 0.9711, 0.944379]),
        ("rmsprop", {}, [0.683772, 0.498871, 0.369181]),
        ("adagrad_mean", {}, [0.9, 0.805394, 0.716429]),
        ("adam", {}, [0.9, 0.800412, 0.701586]),
    ],
)
def test_first_steps_by_hand(optimizer, params, wanted):
    assert path_of("x^2/2", [1], optimizer, 3, lr=0.1, **params).x[1:] == pytest.approx(wanted, abs=1e-6)


def lion(theta, g, state, t):
    m = state.get("m", 0)
    state["m"] = 0.99 * m + 0.01 * g
    return np.sign(0.9 * m + 0.1 * g)


def adabelief(theta, g, state, t):
    state["m"] = m = 0.9 * state.get("m", 0) + 0.1 * g
    state["s"] = s = 0.999 * state.get("s", 0) + 0.001 * (g - m) ** 2 + 1e-16
    return m / (1 - 0.9**t) / (np.sqrt(s / (1 - 0.999**t)) + 1e-16)


def saddle_free(theta, g, state, t):
    values, vectors = np.linalg.eigh(rosen_hess(theta))
    return vectors @ (vectors.T @ g / abs(values))


def adagrad_mean(theta, g, state, t):
    state.setdefault("all", []).append(g)
    return g / (np.sqrt(np.mean(np.square(state["all"]), axis=0)) + 1e-8)


def momentum_ema(theta, g, state, t):
    state["v"] = 0.9 * state.get("v", 0) + 0.1 * g
    return state["v"]


PAPERS = {
    "lion": lion, "adabelief": adabelief, "saddle_free_newton": saddle_free, "adagrad_mean": adagrad_mean,
    "momentum_ema": momentum_ema, "sign_gd": lambda theta, g, *_: np.sign(g),
    "sam": lambda theta, g, *_: rosen_der(theta + 0.05 * g / np.linalg.norm(g)),
    "newton": lambda theta, g, *_: np.linalg.solve(rosen_hess(theta), g),
}  # fmt: skip


def walked(direction, rate, start=START, steps=40):
    path, state = [np.array(start)], {}
    for t in range(1, steps + 1):
        path.append(path[-1] - rate(t) * direction(path[-1], rosen_der(path[-1]), state, t))
    return path


@pytest.mark.parametrize("name", sorted(set(STEPPING) - {case["optimizer"] for case in reference("torch_paths.json")}))
def test_the_other_optimizers_follow_their_papers(name):
    lr, start = (0.3, (0.2, 1.5)) if "newton" in name else (0.0005, START)
    path = path_of("rosenbrock", start, name, 40, lr=lr)
    np.testing.assert_allclose(points(path), walked(PAPERS[name], lambda _: lr, start), rtol=1e-10)
    np.testing.assert_allclose(path.loss, [rosen(point) for point in points(path)], rtol=1e-11)
    np.testing.assert_allclose(path.grad_norm, [np.linalg.norm(rosen_der(point)) for point in points(path)], rtol=1e-9)


def test_schedule_and_clipping():
    path = path_of("rosenbrock", START, "gd", 40, {"schedule": SCHEDULES["cosine"], "clip": 30}, lr=0.002)
    wanted = walked(
        lambda theta, g, *_: g * min(1, 30 / np.linalg.norm(g)), lambda t: 0.001 * (1 + np.cos(np.pi * (t - 1) / 40))
    )
    np.testing.assert_allclose(points(path), wanted, rtol=1e-11)


def test_noise_is_seeded_gaussian_and_shared(monkeypatch):
    def moves(seed):
        runs = [{"optimizer": "gd", "params": {"lr": lr}, "noise": 2} for lr in (1, 3)]
        return [
            np.diff(points(path), axis=0)
            for path in saddlescope.paths(Scene(f="0", steps=20_000, runs=runs, seed=seed))
        ]

    first, second = moves(1)
    np.testing.assert_allclose(3 * first, second, atol=1e-9)
    np.testing.assert_allclose(np.cov(first.T), 4 * np.eye(2), atol=0.15)
    assert not np.allclose(first, moves(2)[0])
    monkeypatch.setattr(feeds, "LONGEST_SLICE", 77)
    np.testing.assert_array_equal(first, moves(1)[0])


def test_rule_language():
    plain = points(path_of("rosenbrock", START, "momentum", 20, lr=0.001))
    spelled = "M = β*M − η*g  # the heavy ball\n\nθ += M;"
    np.testing.assert_array_equal(points(by_rule(spelled, {"beta": 0.9, "eta": 0.001})), plain)
    polyak = by_rule("theta -= loss(theta)/dot(g, g)*g", {}, 1)
    np.testing.assert_allclose(
        points(polyak)[1], START - rosen(START) * rosen_der(START) / (rosen_der(START) ** 2).sum()
    )
    curved = by_rule("H = hessian(theta)\ntheta = times(H, g) + diag(H)*unit(2)", {}, 1)
    np.testing.assert_allclose(points(curved)[1], rosen_hess(START) @ rosen_der(START) + [0, 200])
    assert points(by_rule("e = e + 1\ntheta = where(t > 2, e, 0)", {}, 3))[:, 0].tolist() == [-1.2, 0, 0, 3]


@pytest.mark.parametrize(
    ("run", "field", "position", "words"),
    [
        ({"rule": "m = g\ntheta = theta - sqr(m)"}, "rule", 22, "sqrt"),
        ({"rule": "m = g"}, "rule", 5, "theta"),
        ({"rule": "theta - g"}, "rule", 0, "="),
        ({"rule": "theta = theta - k*g"}, "rule", 16, "“k”"),
        ({"rule": "theta = hessian(theta)"}, "rule", 0, "matrix"),
        ({"optimizer": "adma"}, "optimizer", None, "adam"),
        ({"optimizer": "adam", "params": {"beta1": 1}}, "params.beta1", None, "below 1"),
        ({"optimizer": "adam", "params": {"eps": -1}}, "params.eps", None, "negative"),
        ({"optimizer": "gd", "params": {"beta": 0.5}}, "params.beta", None, "beta"),
        ({"optimizer": "gd", "schedule": "1/n"}, "schedule", 2, "“n”"),
        ({"optimizer": "gd", "batch": 2}, "batch", None, "data"),
    ],
)
def test_a_broken_run_is_named(run, field, position, words):
    with pytest.raises(InputError, match=words) as failure:
        read(Scene, {"f": "bowl", "runs": [run]})
    assert (failure.value.field, failure.value.position) == (f"runs.0.{field}", position)


def test_a_typed_rule_that_divides_by_zero_diverges():
    path = by_rule(OPTIMIZERS["adam"].rule, {"lr": 0.1, "beta1": 1, "beta2": 0.9, "eps": 0})
    assert (path.verdict, len(path.x)) == ("diverged", 1)


def test_a_slider_never_recompiles(monkeypatch):
    def run(value):
        runs = [{"optimizer": "adam", "params": {"lr": value, "beta1": value}, "clip": value, "noise": value}]
        return saddlescope.paths(Scene(f="a*x^2+y^2", constants={"a": value}, start=(value, 1), runs=runs))[0].x[-1]

    first = run(0.1)
    monkeypatch.setattr(kernel, "MachineCode", None)
    assert run(0.2) != first


def test_a_step_is_unrolled_into_past_gradients():
    for name in STEPPING:
        scene = Scene(f="rosenbrock", start=START, steps=50, runs=[{"optimizer": name, "params": {"lr": 0.0005}}])
        path, explained = points(saddlescope.paths(scene)[0]), step(scene, step=30)
        np.testing.assert_array_equal([explained.theta, explained.move], [path[29], path[30] - path[29]])
        np.testing.assert_array_equal(trace(scene, first=11, count=5).variables["theta"].T, path[11:16])
        if name in ("momentum", "momentum_ema", "nesterov", "adam", "nadam", "amsgrad", "adamax", "radam"):
            past = np.array([rosen_der(point) for point in path[29::-1]]).T
            np.testing.assert_allclose((explained.weights * past).sum(axis=1), explained.move, rtol=1e-9)
        if name == "momentum":
            np.testing.assert_allclose(explained.weights[0], -0.0005 * 0.9 ** np.arange(30))
            np.testing.assert_allclose(explained.carried, 0.9 * (path[29] - path[28]))
        if name in ("gd", "rmsprop", "lion"):
            assert explained.weights is None


def test_a_scene_cannot_change_under_its_prepared_runs():
    scene = Scene(f="bowl")
    first = saddlescope.paths(scene)[0].x
    with pytest.raises(TypeError, match="model_copy"):
        scene.runs[0].params["lr"] = 1
    assert pickle.loads(pickle.dumps(scene)) == copy.deepcopy(scene) == scene
    assert saddlescope.paths(scene.model_copy(update={"steps": 3}))[0].x.tolist() == first[:4].tolist()
    assert sys.float_info.min / 2 > 0  # runs put the processor's rounding mode back
