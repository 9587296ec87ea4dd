"""Constants that runs move too, several features, and rules on arrays."""

import itertools
import runpy

import numpy as np
import pytest
from scipy.optimize import least_squares

import saddlescope
from saddlescope import InputError, Scene
from saddlescope.api.advice import advice
from saddlescope.api.describe import describe
from saddlescope.api.fits import shown_fit
from saddlescope.api.shown.points import shown_probe
from saddlescope.optimize.array_runner import ArrayRunner
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.surfaces.formula_objective import FormulaObjective

SADDLE = {"f": "x^2+y^2-z^2", "constants": {"z": 0.1}, "train": ["z"], "start": (1, -2), "steps": 10}
GD = {"optimizer": "gd", "params": {"lr": 0.1}}
TYPED = [
    "H = hessian(theta); theta = theta - 0.3*solve(sqrt(H^2 + 1), g) - 0.01*diag(H)*g/eigmax(|H|)",
    "start B = 2I; B = B + outer(g, theta)/100; theta = theta - 0.1*inv(B)*g - 0.01*times(B/3, unit(2))",
    "start a = 1; start b = 2\nswap a, b\nif t > 7 and not norm(g) < 0: stop\ntheta = theta - a*g/100",
    "theta = 1/t",
    "theta = theta - g/(3 - t)/100",
]


def on_arrays(runner):
    names = ("rule", "params", "steps", "schedule", "clip", "noise", "batch", "shuffle", "seed")
    settings = {name: getattr(runner, name) for name in names}
    return ArrayRunner(objective=FormulaObjective(runner.surface), start=np.array(runner.start), **settings)


@pytest.mark.parametrize(
    "run", [*({"optimizer": name} for name in OPTIMIZERS), *({"rule": rule} for rule in TYPED)], ids=str
)
@pytest.mark.parametrize("options", [{}, {"batch": 7, "noise": 0.01, "clip": 2}], ids=["plain", "fed"])
def test_a_rule_on_arrays_makes_the_steps_of_native_code(run, options):
    said = {"data": {"set": "wave"}, "start": (1.2, 1.8), "steps": 3 if "exact" in str(run) or "cg" in str(run) else 9}
    runner = Scene(**said, runs=[run | options], seed=4).rule_runner(0)
    native, ours = runner.run(), on_arrays(runner).run()
    assert ours.status == native.status
    assert np.allclose(ours.points, native.points, rtol=1e-7) and np.allclose(ours.loss, native.loss, rtol=1e-7)
    if run.get("optimizer") not in ("gd_exact", "cg"):  # their last trials depend on rounding
        assert ours.evaluations == native.evaluations


def test_a_trained_constant_moves():
    scene = Scene(**SADDLE, runs=[GD])
    (path,), t = saddlescope.paths(scene), np.arange(11)
    assert np.allclose([path.x, path.y, path.trained["z"]], [0.8**t, -2 * 0.8**t, 0.1 * 1.2**t])
    assert np.allclose(path.loss, 5 * 0.64**t - 0.01 * 1.44**t)
    assert saddlescope.spectrum(scene, step=3).eigenvalues.tolist() == [-2, 2, 2]
    assert saddlescope.from_link(saddlescope.to_link(scene)) == scene
    assert saddlescope.export(scene, "csv").decode("utf-8-sig").startswith("run,step,x,y,z,loss,grad_norm")


def test_the_picture_is_the_slice_at_the_playhead():
    scene = Scene(**SADDLE, runs=[GD], view=(-1, 1, -1, 1))
    assert saddlescope.surface(scene, size=3).loss[1, 1] == pytest.approx(-0.01)
    assert saddlescope.surface(scene, size=3, step=5).loss[1, 1] == pytest.approx(-0.01 * 1.44**5)
    figure = saddlescope.figure(scene.model_copy(update={"show": {"step": 5}}))
    assert np.min(figure.data[0].customdata) == pytest.approx(-0.01 * 1.44**5, abs=1e-3)
    assert not [trace for trace in figure.data if "minimum" in (trace.name or "").lower()]


def test_what_looks_like_a_minimum_is_a_saddle():
    scene = Scene(**SADDLE | {"constants": {"z": 0}, "steps": 200}, runs=[GD])
    assert saddlescope.paths(scene)[0].verdict == "saddle"
    assert saddlescope.probe(scene, at=(0, 0)).eigenvalues.tolist() == [-2, 2, 2]
    assert shown_probe(scene, at=(0, 0)).critical.kind == "saddle"
    assert shown_probe(Scene(**SADDLE), at=(0, 0)).critical is None
    with pytest.raises(InputError, match="slice"):
        saddlescope.critical_points(scene)


def test_leaving_a_saddle_is_not_diverging():
    said = SADDLE | {"f": "x^2+y^2-z^2+z^4", "start": (0, 0), "constants": {"z": 1e-9}, "runs": [GD]}
    assert [saddlescope.paths(said | {"steps": steps})[0].verdict for steps in (80, 300)] == ["moving", "minimum"]
    assert saddlescope.paths(SADDLE | {"runs": [GD], "steps": 100})[0].verdict == "diverged"


def test_sixteen_parameters_and_no_more():
    def chain(count):
        names = ["x", "y", *(f"a{i}" for i in range(count - 2))]
        f = "+".join(f"({b}-{a}^2)^2+(1-{a})^2" for a, b in itertools.pairwise(names))
        return {"f": f, "constants": dict.fromkeys(names[2:], 0), "train": names[2:], "start": (0, 0)}

    for path in saddlescope.paths(chain(16) | {"runs": [{"optimizer": "bfgs"}, {"optimizer": "trust_region"}]}):
        assert path.verdict == "minimum" and np.allclose([values[-1] for values in path.trained.values()], 1)
    with pytest.raises(InputError, match="17 parameters"):
        saddlescope.paths(chain(17))


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


FITS = {
    "a*exp(b*x)+c": (lambda x, a, b, c: a * np.exp(b * x) + c, (0, 5), (2.5, -1.3, 0.5)),
    "a*exp(b*x) + c": (lambda x, a, b, c: a * np.exp(b * x) + c, (0, 60), (70, -0.05, 21)),
    "c*sigmoid(b+w*x)": (lambda x, c, b, w: c * sigmoid(b + w * x), (0, 80), (72, -2.6, 0.067)),
    "a*x^2+b*x+c": (lambda x, a, b, c: a * x**2 + b * x + c, (-3, 9), (0.7, -2, 4)),
    "A*sin(w*x+p)+c": (lambda x, a, w, p, c: a * np.sin(w * x + p) + c, (0, 12), (3, 1.9, 0.6, 10)),
    "a*exp(-(x-m)^2/(2s^2))": (lambda x, a, m, s: a * np.exp(-((x - m) ** 2) / (2 * s**2)), (400, 500), (9, 451, 6)),
    "bottom+(top-bottom)/(1+(k/x)^n)": (
        lambda x, a, b, k, n: a + (b - a) / (1 + (k / x) ** n), (1, 90), (5, 95, 20, 2),
    ),
    "c1*sigmoid(b1+w1*x)+c2*sigmoid(b2+w2*x)+b": (
        lambda x, c1, b1, w1, c2, b2, w2, b: c1 * sigmoid(b1 + w1 * x) + c2 * sigmoid(b2 + w2 * x) + b,
        (-4, 4),
        (2, 4, 3, -3, -3, 2, 0.5),
    ),
}  # fmt: skip


@pytest.mark.parametrize("model", FITS)
def test_a_model_fits_its_data_with_no_setting_touched(model):
    curve, edges, true = FITS[model]
    x = np.linspace(*edges, 80)
    y = curve(x, *true) + 0.02 * np.ptp(curve(x, *true)) * np.random.RandomState(1).standard_normal(80)
    least = 2 * least_squares(lambda p: curve(x, *p) - y, true, xtol=1e-14, ftol=1e-14).cost / 80
    scene = Scene(data={"x": x, "y": y}, model=model)
    fit = saddlescope.best_fit(scene)
    assert len(fit.parameters) == len(true) and fit.outcome == "found" and fit.loss == pytest.approx(least, rel=1e-9)
    paths = saddlescope.paths(scene)
    assert min(path.loss[-1] for path in paths) == pytest.approx(least, rel=1e-6)
    assert "diverged" not in [path.verdict for path in paths]


@pytest.mark.parametrize(
    ("model", "curve", "edges", "true"),
    [
        ("b1*exp(b2/(x+b3))", lambda x, a, b, c: a * np.exp(b / (x + c)), (50, 125), (0.0056, 6180, 345)),
        ("A*x^n*exp(-E/(8.314*x))", lambda x, a, n, e: a * x**n / np.exp(e / 8.314 / x), (300, 700), (1e3, 1.5, 4.5e4)),
    ],
)  # fmt: skip
def test_the_best_fit_follows_a_narrow_bent_valley(model, curve, edges, true):
    x = np.linspace(*edges, 30)
    y = curve(x, *true) * (1 + 0.003 * np.random.RandomState(2).standard_normal(30))
    right = least_squares(lambda p: curve(x, *p) - y, true, x_scale=true, xtol=1e-15, ftol=1e-15, max_nfev=20_000)
    fit = saddlescope.best_fit({"data": {"x": x, "y": y}, "model": model, "runs": []})
    assert fit.outcome == "found" and fit.loss == pytest.approx(2 * right.cost / 30, rel=1e-6)


def test_a_saturated_model_is_at_no_minimum():
    x = np.linspace(1900, 2020, 13)
    said = {"data": {"x": x, "y": 330 * sigmoid(0.03 * (x - 1960))}, "model": "K/(1+exp(-r*(x-m)))", "axes": ["K", "m"]}
    run = {"optimizer": "gd", "params": {"lr": 0.2}}
    (path,) = saddlescope.paths(said | {"constants": {"r": -60}, "train": ["r"], "start": (-9000, 2025), "runs": [run]})
    assert path.grad_norm[-1] < 1e-9 and path.verdict in ("plateau", "resting")


def test_advice_offers_a_run_that_gets_there():
    x = np.linspace(0, 60, 30)
    scene = Scene(data={"x": x, "y": 70 * np.exp(-x / 20) + 21}, model="a*exp(b*x)+c", runs=[{"optimizer": "gd"}])
    assert advice(scene).cure.run.optimizer == "bfgs"


@pytest.mark.parametrize("model", [None, "w1*x1+w2*x2+b", "y = w1x1 + w2x2 + b", "w1*area + w2*Rooms + b"])
@pytest.mark.parametrize("standardize", [False, True])
def test_several_features_are_fitted_by_least_squares(model, standardize):
    random = np.random.RandomState(0)
    x = random.uniform(1, 5, (50, 2)) * [30, 1]
    y = x @ [2, -7] + 30 + random.standard_normal(50)
    scene = Scene(data={"x": x, "y": y, "names": ["Area", "rooms", "price"], "standardize": standardize}, model=model)
    inputs = (x - x.mean(axis=0)) / x.std(axis=0) if standardize else x
    right = np.linalg.lstsq(np.column_stack([inputs, np.ones(50)]), y)[0]
    assert saddlescope.best_fit(scene).parameters == pytest.approx(dict(zip(["w1", "w2", "b"], right, strict=True)))
    last = saddlescope.paths(scene)[-1]
    assert [last.x[-1], last.y[-1], last.trained["b"][-1]] == pytest.approx(right, rel=1e-6)
    assert all(name in shown_fit(scene).equations[-1] for name in ("Area", "rooms", "price"))
    assert saddlescope.from_link(saddlescope.to_link(scene)) == scene


def test_two_weights_of_two_features_have_a_surface_like_any_other():
    x = np.random.RandomState(0).standard_normal((30, 2))
    scene = Scene(data={"x": x, "y": x @ [1, -2]}, model="w1*x1+w2*x2", runs=[GD | {"batch": 8}], holdout=0.2)
    (point,) = saddlescope.critical_points(scene).points
    assert point.place == pytest.approx((1, -2)) and saddlescope.basins(scene, size=8).targets[0].share == 1
    grid, rows = saddlescope.surface(scene, size=2), scene.source.rows.held_out
    assert grid.test_loss[0, 0] == pytest.approx(np.mean(([grid.x[0], grid.y[0]] @ rows.features - rows.y) ** 2))


def test_the_exported_script_trains_them_too(tmp_path):
    torch = pytest.importorskip("torch")
    x = np.random.RandomState(0).standard_normal((30, 2))
    runs = [{"optimizer": "adam", "batch": 8}, {"optimizer": "bfgs"}]
    scene = Scene(
        data={"x": x, "y": np.tanh(x @ [1, -2]) + x[:, 0] / 9}, model="c*tanh(w1*x1+w2*x2)", runs=runs, steps=8
    )
    (script := tmp_path / "script.py").write_bytes(saddlescope.export(scene, "py"))
    theirs = runpy.run_path(str(script))["paths"]
    torch.set_default_dtype(torch.float32)
    for path, points in zip(saddlescope.paths(scene), theirs, strict=True):
        assert np.allclose(np.transpose(points), [path.x, path.y, path.trained["c"]], rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    ("said", "code"),
    [
        (SADDLE | {"train": ["q"]}, "not_a_constant"),
        (SADDLE | {"runs": [{"optimizer": "nelder_mead"}]}, "rule_is_planar"),
        ({"data": {"x": [[1, 2], [3, 5]], "y": [0, 1]}, "model": "w*x1+b*x3"}, "no_such_feature"),
        ({"data": {"x": [[1, 2], [3, 5]], "y": [0, 1]}, "model": "w*x+b"}, "no_such_feature"),
        ({"f": "x*y", "holdout": 0.2}, "needs_data"),
        ({"f": "x*y", "plane": "pca"}, "needs_network"),
    ],
)
def test_bad_input_is_named(said, code):
    with pytest.raises(InputError) as caught:
        saddlescope.paths(said)
    assert caught.value.code == code


def test_while_typing_a_name_that_has_gone_is_no_longer_trained():
    assert describe(SADDLE | {"f": "x^2+y^2"}).scene.train == ()
