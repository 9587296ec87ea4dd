import numpy as np
import pytest
from scipy import optimize, special

import saddlescope
from saddlescope import Scene
from saddlescope.api import data
from saddlescope.surfaces.datasets import DATA_SETS

OUTLIER = {"x": [1, 2, 3, 4, 5], "y": [1, 2, 3, 4, 20]}
CLASSES = {"x": [-2, -1, -0.5, 0.5, 1, 2], "y": [0, 0, 1, 0, 1, 1]}
HOUSES = {"x": [42, 55, 63, 78, 85, 96, 110, 124, 141, 168], "y": [118, 171, 160, 236, 221, 290, 301, 372, 388, 491]}
LOSSES = {
    "mse": lambda p, y: np.mean((p - y) ** 2), "half_mse": lambda p, y: np.mean((p - y) ** 2) / 2,
    "sse": lambda p, y: np.sum((p - y) ** 2), "mae": lambda p, y: np.mean(abs(p - y)),
    "huber": lambda p, y: np.mean(special.huber(1, p - y)),
    "cross_entropy": lambda p, y: -np.mean(y * special.log_expit(p) + (1 - y) * special.log_expit(-p)),
}  # fmt: skip


def only_point(**scene):
    (point,) = saddlescope.critical_points(Scene(**scene)).points
    return point


@pytest.mark.parametrize("rows", [1, 7, 8, 1001])
@pytest.mark.parametrize("loss", LOSSES)
def test_losses_match_their_definitions(loss, rows):
    x, y = np.random.default_rng(rows).random((2, rows))
    scene = Scene(data={"x": x, "y": y}, loss=loss, model="3tanh(w*x) + b", runs=[])

    def wanted(theta):
        return LOSSES[loss](3 * np.tanh(theta[0] * x) + theta[1], y)

    found = saddlescope.probe(scene, at=(1.3, -0.4))
    assert found.loss == pytest.approx(wanted((1.3, -0.4)), rel=1e-13)
    assert found.gradient == pytest.approx(optimize.approx_fprime((1.3, -0.4), wanted), rel=1e-5)
    grid = saddlescope.surface(scene, size=5)
    assert grid.loss[1, 3] == pytest.approx(wanted((grid.x[3], grid.y[1])), rel=1e-13)


def test_reference_fits():
    assert only_point(data=OUTLIER).place == pytest.approx((4, -6))
    kink = only_point(data=OUTLIER, loss="mae")
    assert (kink.place, kink.loss, kink.test) == (pytest.approx((1, 0), abs=1e-9), pytest.approx(3), "kink")
    logistic = only_point(data=CLASSES, loss="cross_entropy")
    assert (*logistic.place, logistic.loss) == pytest.approx((1.351112, 0, 0.460701), abs=1e-6)
    assert saddlescope.probe(Scene(data=CLASSES, loss="cross_entropy"), at=(1000, 0)).loss == pytest.approx(1000 / 6)
    three = Scene(data={"x": [1, 5, 6], "y": [0, 16, 20]}, loss="sse")
    assert (saddlescope.probe(three, at=(2, 2)).loss, *saddlescope.probe(three, at=(2, 2)).gradient) == (68, -104, -12)
    assert saddlescope.paths(three)[0].judgement.lr_limit == pytest.approx(0.015541, rel=1e-4)


def test_raw_data_gets_a_view_and_a_rate_that_work():
    scene = Scene(data=HOUSES)
    assert only_point(data=HOUSES).place == pytest.approx((2.901645, -4.338278), abs=1e-6)
    assert all(path.loss[-1] < path.loss[0] / 10 for path in saddlescope.paths(scene))
    assert saddlescope.paths(scene)[0].judgement.lr_limit == pytest.approx(9.357e-5, rel=1e-3)
    summary = data.summary(scene)
    assert (round(summary.condition), summary.standardized_condition) == (79_763, pytest.approx(1))
    assert only_point(data=HOUSES | {"standardize": True}).y == pytest.approx(np.mean(HOUSES["y"]))


def test_the_minimum_of_mae_matches_linear_programming():
    scene = Scene(data={"set": "line", "rows": 501}, loss="mae")
    x, y = scene.data.raw.x, scene.data.raw.y
    dual = optimize.linprog(-y, A_eq=[x, np.ones_like(x)], b_eq=[0, 0], bounds=(-1, 1))
    assert only_point(data={"set": "line", "rows": 501}, loss="mae").place == pytest.approx(
        -dual.eqlin.marginals, abs=1e-7
    )


@pytest.mark.parametrize("name", [name for name, each in DATA_SETS.items() if not each.hidden])
def test_built_in_sets_have_a_minimum_in_their_view(name):
    found = saddlescope.critical_points(Scene(data={"set": name}))
    assert (found.complete, found.points[0].kind) == (True, "minimum")


@pytest.mark.parametrize(
    ("x", "y", "loss", "slope"),
    [
        (OUTLIER["x"], [1e4 * y for y in OUTLIER["y"]], "huber", 10_000.5),
        (OUTLIER["x"], [1e12 * y for y in OUTLIER["y"]], "huber", 1e12),
        (range(2015, 2020), [0, 1, 0, 1, 1], "cross_entropy", 1.0904),
        (range(2015, 2020), [3, 5, 4, 8, 9], "mse", 1.5),
        (range(1_000_001, 1_000_006), [3, 5, 4, 8, 9], "mse", 1.5),
    ],
)
def test_the_minimum_is_found_in_badly_scaled_data(x, y, loss, slope):
    point = only_point(data={"x": x, "y": y}, loss=loss)
    assert (point.kind, point.x) == ("minimum", pytest.approx(slope, rel=1e-4))


def test_verdicts_on_awkward_data():
    dates = saddlescope.paths(Scene(data={"x": range(20240101, 20240106), "y": [3, 5, 4, 8, 9]}, start=(0, 0.7)))
    assert dates[0].verdict != "minimum"
    medians = Scene(
        data={"x": [1, 2, 3, 4], "y": [1, 3, 2, 9]},
        model="b",
        loss="mae",
        start=[0],
        runs=[{"optimizer": "gd", "params": {"lr": 0.3}}],
    )
    assert saddlescope.paths(medians)[0].verdict == "minimum"


def test_separable_classes_have_no_minimum():
    assert not saddlescope.critical_points(Scene(data={"x": [-1, 1], "y": [0, 1]}, loss="cross_entropy")).points


def test_batches_leave_a_saddle_that_holds_the_full_batch():
    runs = [{"optimizer": "gd", "params": {"lr": 0.1}, "batch": batch} for batch in (None, 1)]
    scenes = [
        Scene(data={"x": [1, -1], "y": [1, -1]}, model="w2*(w1*x+1)", start=(0, 0), steps=100, runs=runs, seed=seed)
        for seed in range(41)
    ]
    full, single = np.array([[path.loss[-1] for path in saddlescope.paths(scene)] for scene in scenes]).T
    assert (full == 1).all()
    assert 0.2 < np.median(single) < 0.45


@pytest.mark.parametrize("shuffle", [True, False])
def test_each_epoch_uses_every_row_once_and_the_rows_add_up(shuffle):
    run = {"optimizer": "gd", "params": {"lr": 1e-5}, "batch": 4}
    scene = Scene(data=HOUSES, steps=6, runs=[run], shuffle=shuffle)
    path, batches = saddlescope.paths(scene)[0], [data.batch(scene, step=step) for step in range(1, 7)]
    assert [(batch.size, batch.epoch) for batch in batches] == [(4, 1), (4, 1), (2, 1), (4, 2), (4, 2), (2, 2)]
    first, second = np.concatenate([batch.rows for batch in batches]).reshape(2, 10).tolist()
    assert sorted(first) == sorted(second) == list(range(10))
    assert (first != second) == shuffle
    x, y = np.array(HOUSES["x"]), np.array(HOUSES["y"])
    for i, batch in enumerate(batches):
        errors = path.x[i] * x + path.y[i] - y
        np.testing.assert_allclose(
            batch.gradients, 2 * errors[batch.rows] * [x[batch.rows], np.ones(batch.size)] / batch.size
        )
        np.testing.assert_allclose(np.diff([path.x, path.y])[:, i], -1e-5 * batch.gradients.sum(axis=1))
        assert path.loss[i] == pytest.approx(np.mean(errors**2))


def test_a_long_stochastic_run_reports_the_whole_loss_at_even_steps():
    scene = Scene(data={"set": "line"}, steps=60_000, runs=[{"optimizer": "gd", "params": {"lr": 0.001}, "batch": 1}])
    path = saddlescope.paths(scene)[0]
    assert (len(path.x), path.loss_steps[0], path.loss_steps[-1], len(set(np.diff(path.loss_steps)))) == (
        60_001,
        0,
        60_000,
        1,
    )
    assert path.loss[-1] == saddlescope.probe(scene, at=(path.x[-1], path.y[-1])).loss


def test_batch_sizes_are_compared():
    scene = Scene(data={"set": "classes", "rows": 500})
    found = data.batch_sizes(scene)
    assert [(size.size, size.updates_per_epoch) for size in found.sizes] == [
        (1, 400),
        (4, 100),
        (16, 25),
        (64, 7),
        (256, 2),
        (400, 1),
    ]
    assert found.sizes[0].noise / found.sizes[1].noise == pytest.approx(2, rel=0.01)
    assert found.sizes[-1].noise == 0
    assert all(0.7 < size.held_out_accuracy.mean() < 0.95 for size in found.sizes)


def test_each_seed_has_its_own_split_and_no_larger_batch_is_quicker():
    found = data.batch_sizes(Scene(data={"set": "line", "rows": 3_000}, runs=[{"optimizer": "gd"}]))
    # Nothing but the split can tell the seeds apart where a batch is all of the rows.
    assert len(set(found.sizes[-1].held_out_loss)) == 5
    seconds = [size.seconds_per_update for size in found.sizes]
    assert seconds == sorted(seconds)
