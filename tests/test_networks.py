"""Training networks, against PyTorch."""

import runpy
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import saddlescope
from network_scenes import ADAM, GD, loss_of, model_of, scene_of, torch
from saddlescope import InputError, Scene, cache, limits
from saddlescope.api.data import batch_sizes
from saddlescope.api.shown.learning import shown_learning, shown_progress
from saddlescope.api.shown.runs import shown_paths
from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.evaluate import Tape
from saddlescope.formula.graph import apply, named
from saddlescope.networks import training
from saddlescope.networks.layout import SLOPES
from saddlescope.optimize.optimizers import OPTIMIZERS

CASES = [
    {},
    {"activation": "relu", "rows": 333},
    {"activation": "sigmoid", "loss": "mse", "features": 1},
    {"activation": "linear", "loss": "huber", "hidden": (3, 1, 4)},
    {"loss": "mae", "hidden": (9,)},
    {"loss": "mse", "hidden": ()},
    {"hidden": (20, 12), "rows": 6_001, "features": 5},
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_losses_gradients_paths_and_eigenvalues_are_pytorchs(case):
    scene = scene_of(**case, holdout=0.2)
    loss, held_out, path = loss_of(scene), loss_of(scene, 1), saddlescope.paths(scene)[0]
    theta = torch.tensor(saddlescope.weights(scene, step=0).weights, requires_grad=True)
    optimizer, seen = torch.optim.Adam([theta], lr=0.02), []
    for step in range(51):
        optimizer.zero_grad()
        (value := loss(theta)).backward()
        seen.append([value.item(), theta.grad.norm().item(), held_out(theta).item()])
        if step < 50:
            optimizer.step()
    assert np.allclose(np.transpose(seen), [path.loss, path.grad_norm, path.test_loss], rtol=1e-8, atol=1e-12)
    assert np.allclose(saddlescope.weights(scene, step=50).weights, theta.detach(), rtol=0, atol=1e-8)
    if case.get("rows", 0) < 1_000:
        right = np.linalg.eigvalsh(torch.autograd.functional.hessian(loss, theta.detach(), vectorize=True))
        assert np.allclose(saddlescope.spectrum(scene, step=50).eigenvalues, right, rtol=0, atol=1e-8)


def test_lanczos_finds_both_ends_and_brackets_the_positive_share():
    scene = scene_of(hidden=(24, 20), rows=120)
    found, theta = saddlescope.spectrum(scene, step=20), torch.tensor(saddlescope.weights(scene, step=20).weights)
    right = np.linalg.eigvalsh(torch.autograd.functional.hessian(loss_of(scene), theta, vectorize=True))
    assert len(right) > 500 and found.eigenvalues is None
    assert np.allclose([found.smallest, found.largest], right[[0, -1]], rtol=0, atol=1e-8)
    assert found.positive[0] - 0.07 < np.mean(right > 1e-9) < found.positive[1] + 0.07
    assert found.positive[1] - found.positive[0] < 0.6


@pytest.mark.parametrize("name", ["tanh", "relu", "sigmoid"])
def test_an_activations_slope_is_that_of_the_table_of_operators(name):
    value = apply(name, named("a"))
    ours, tables = Tape([SLOPES[name](value), *differentiate([value], named("a"))]).values({"a": np.linspace(-9, 9)})
    assert np.allclose(ours, tables, rtol=0, atol=1e-15)


def test_steps_that_are_not_kept_are_made_again(monkeypatch):
    runs = [ADAM | {"batch": 16, "noise": 0.1}, GD]
    whole = saddlescope.weights(scene_of(runs=runs, plane="between"), step=33)
    places = saddlescope.paths(scene_of(runs=runs, plane="between"))[0].x
    monkeypatch.setattr(training, "_KEPT_BYTES", 10_000)
    sparse = scene_of(runs=runs, plane="between")
    assert sparse.training.trajectory(0).points.shape[1] < 10
    assert (saddlescope.weights(sparse, step=33).weights == whole.weights).all()
    assert np.allclose(saddlescope.paths(sparse)[0].x, places, rtol=0, atol=1e-12)
    assert saddlescope.weights(sparse).held == pytest.approx(whole.held) and whole.held < 0.99


def test_one_training_doesnt_hold_up_another(monkeypatch):
    entered, release, project = threading.Event(), threading.Event(), training._projection

    def held_up(each):
        if each.seed == 1:
            entered.set()
            assert release.wait(30)
        return project(each)

    monkeypatch.setattr(training, "_projection", held_up)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(saddlescope.paths, scene_of(seed=1))
        assert entered.wait(30) and saddlescope.paths(scene_of()) and not slow.done()
        release.set()


def test_a_long_loop_is_refused_when_it_has_used_up_the_budget(monkeypatch):
    monkeypatch.setattr(limits.budget, "work", 1e9)
    rule = "while t > 0, at most 9999: theta = theta - grad(theta)/100"
    with pytest.raises(InputError, match="budget at step 1"):
        saddlescope.paths(scene_of(runs=[{"rule": rule}], steps=1))


def test_a_long_table_of_features_is_served(client):
    x = np.random.RandomState(0).rand(150_000, 2).round(3)
    body = {"data": {"x": x.tolist(), "y": x[:, 0].tolist()}, "network": {"hidden": []}, "steps": 0, "runs": [GD]}
    assert client.post("api/paths", json=body).json()["paths"][0]["verdict"] == "moving"


def test_100_000_weights_and_60_000_rows_train_in_bounded_memory():
    scene = scene_of(hidden=(320, 320), rows=60_000, runs=[{"optimizer": "adam", "batch": 16}], steps=400)
    tracemalloc.start()
    (path,) = saddlescope.paths(scene)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scene.training.network.dimension > 100_000 and len(path.x) == 401
    assert path.loss[-1] < path.loss[0] / 2
    assert peak < 0.5 * 401 * 8 * scene.training.network.dimension


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_an_optimizer_trains_or_is_refused_by_name(name):
    try:
        scene = Scene(data={"set": "circles"}, network={"hidden": [30, 20]}, runs=[{"optimizer": name}], steps=30)
    except ValueError as error:
        assert name in ("newton", "saddle_free_newton", "bfgs", "trust_region", "nelder_mead")
        assert "752" in str(error) and name.split("_")[0] in str(error).lower()
    else:
        (path,) = saddlescope.paths(scene)
        assert path.loss[-1] < path.loss[0]


@pytest.mark.parametrize(
    "run",
    [
        {"optimizer": "momentum", "batch": 16, "schedule": "0.97^t", "clip": 0.3},
        {"optimizer": "sam", "noise": 0.05, "batch": 33},
        {"optimizer": "saddle_free_newton", "params": {"lr": 0.3, "damping": 0.5}},
        {"optimizer": "gd_armijo"},
        {"rule": "m = 0.9m + g/norm(g)\ntheta = theta - lr*m*min(1, loss(theta))", "params": {"lr": 0.02}},
    ],
    ids=str,
)
def test_the_exported_script_walks_the_same_path(run, tmp_path):
    scene = scene_of(hidden=(4,), runs=[run], steps=20, holdout=0.1, seed=5)
    (script := tmp_path / "script.py").write_bytes(saddlescope.export(scene, "py"))
    ((first, last),) = runpy.run_path(str(script))["paths"]
    torch.set_default_dtype(torch.float32)
    assert first == saddlescope.weights(scene, step=0).weights.tolist()
    assert np.allclose(last, saddlescope.weights(scene).weights, rtol=0, atol=1e-8)


def test_runs_never_see_the_rows_that_are_held_out():
    x, y = np.random.RandomState(0).standard_normal((2, 40))
    for source in ({"network": {"hidden": [3]}}, {"model": "w*x + b", "start": (0, 0)}):
        said = source | {"holdout": 0.25, "runs": [GD], "steps": 9}
        scene = Scene(data={"x": x, "y": y, "standardize": True}, **said)
        held = np.isin(y, scene.source.rows.held_out.y)
        other = Scene(data={"x": x + 9 * held, "y": y - 5 * held, "standardize": True}, **said)
        (ours,), (others,) = saddlescope.paths(scene), saddlescope.paths(other)
        assert held.sum() == 10 and (ours.loss == others.loss).all() and (ours.test_loss != others.test_loss).all()


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ({"hidden": (), "loss": "mse", "steps": 400, "runs": [GD]}, "minimum"),
        ({"hidden": (2,), "activation": "linear", "loss": "mse", "steps": 900, "runs": [GD]}, "resting"),
        ({"runs": [{"rule": "theta = 0*theta"}], "loss": "mse", "steps": 5}, "moving"),
        ({"runs": [{"rule": "theta = where(t == 1, 0, theta - 0.3g)"}], "loss": "mse", "steps": 60}, "resting"),
        ({"runs": [{"rule": "theta = where(t == 1, 0, theta - 0.3g)"}], "loss": "mse", "hidden": (3,)}, "saddle"),
        ({"hidden": (4,) * 9, "activation": "sigmoid", "steps": 300, "runs": [GD]}, "plateau"),
        ({"runs": [GD | {"params": {"lr": 1e-7}}]}, "moving"),
        ({"runs": [{"optimizer": "sign_gd", "params": {"lr": 0.5}}], "hidden": (), "loss": "mse"}, "oscillating"),
    ],
)  # fmt: skip
def test_verdicts_come_from_the_whole_network(said, verdict):
    assert saddlescope.paths(scene_of(**said))[0].verdict == verdict


def test_prices_are_learnt_once_they_are_standardised():
    x = np.linspace(1950, 2020, 60)
    data, run = {"x": x, "y": 4e5 + 3e3 * (x - 1950), "standardize": True}, ADAM
    raw, scaled = (Scene(data=data | {"standardize_y": on}, network={}, runs=[run]) for on in (False, True))
    assert saddlescope.paths(raw)[0].verdict == "moving" and saddlescope.paths(scaled)[0].loss[-1] < 1e-3
    curve = shown_learning(scaled).prediction.layers[0]
    assert np.interp(1985, curve.x, curve.y) == pytest.approx(5.05e5, rel=0.01)
    assert saddlescope.from_link(saddlescope.to_link(scaled)) == scaled


def test_a_loss_that_falls_for_ever_is_at_no_minimum():
    scene = Scene(data={"set": "xor", "noise": 0}, runs=[ADAM | {"params": {"lr": 0.1}}], steps=3_000)
    (path,) = saddlescope.paths(scene)
    assert path.grad_norm[-1] < 1e-4 and path.verdict == "moving"


def test_the_scores_at_the_playhead_are_pytorchs():
    scene = Scene(data={"set": "digits"}, holdout=0.2, runs=[ADAM | {"batch": 64}], steps=60)
    shown, found, model = shown_learning(scene, step=40), saddlescope.weights(scene, step=40), model_of(scene)
    torch.nn.utils.vector_to_parameters(torch.tensor(found.weights), model.parameters())
    rows, (score,), (path,) = scene.source.rows.held_out, shown.scores, saddlescope.paths(scene)
    wrong = (model(torch.tensor(rows.features.T)).argmax(1).numpy() != rows.y).sum()
    assert score.test_accuracy == pytest.approx(1 - wrong / 359) and f"{wrong} of 359" in str(shown.prediction.caption)
    assert score.plane_loss == pytest.approx(loss_of(scene)(found.origin + path.x[40] * found.u + path.y[40] * found.v))
    assert score.loss == pytest.approx(loss_of(scene)(found.weights)) != score.plane_loss


def test_the_sharpness_chart_has_the_largest_eigenvalue():
    scene = scene_of(show={"chart": "sharpness"})
    line = shown_paths(scene).charts[0].lines[0]
    right = [saddlescope.spectrum(scene, step=step).largest for step in line.steps.tolist()]
    assert np.allclose(line.y, right, rtol=0.01)


def test_progress_goes_from_nothing_to_all():
    cache.forget()
    assert shown_progress(scene_of()).share == 0
    saddlescope.paths(scene_of())
    assert shown_progress(scene_of()).share == 1


def test_batch_sizes_are_compared_at_equal_epochs():
    sizes = batch_sizes(scene_of(rows=200, runs=[GD]), epochs=10).sizes
    assert [each.size for each in sizes] == [8, 32, 160]
    assert sizes[0].train_loss.max() < sizes[-1].train_loss.min() and sizes[-1].noise == 0 < sizes[0].noise
