import numpy as np
import pytest

import saddlescope
from helpers import SEARCHING, STEPPING
from saddlescope import Scene
from saddlescope.optimize.swarm import Watch, run_swarm
from saddlescope.optimize.trajectory import Status

DATA = {"data": {"set": "classes", "rows": 37}}
TOGETHER = [
    *(({"f": "rastrigin"}, {"optimizer": name, "params": {"lr": 0.02}}) for name in STEPPING),
    *((surface, {"optimizer": name}) for name in SEARCHING for surface in ({"f": "rastrigin"}, DATA)),
    ({"f": "x*log(x) + |y|"}, {"optimizer": "bfgs"}),
    (DATA, {"optimizer": "gd_armijo", "batch": 9, "noise": 0.01, "schedule": "0.99^t"}),
    ({"f": "ackley"}, {"optimizer": "adam", "params": {"lr": 0.5}, "noise": 1, "clip": 2, "schedule": "0.99^t"}),
    ({"f": "x*log(x) + tan(y/9)^2 + x^2.5"}, {"optimizer": "momentum", "params": {"lr": 0.1}}),
    ({"f": "goldstein_price"}, {"optimizer": "gd", "params": {"lr": 1e-5}}),
    (DATA, {"optimizer": "sam", "params": {"lr": 2}}),
    (DATA, {"optimizer": "adam", "params": {"lr": 1}, "batch": 3}),
    (DATA, {"rule": "m = m/2 + sign(g)\ntheta -= lr*m*loss(theta)", "params": {"lr": 0.1}, "batch": 20}),
]


@pytest.mark.parametrize(("surface", "run"), TOGETHER)
def test_a_map_cell_ends_where_its_path_does_to_the_bit(surface, run):
    scene = Scene(**surface, steps=200, runs=[run])
    starts = np.random.default_rng(0).uniform(-2, 2, (2, 37))
    ends = run_swarm(scene.rule_runner(0), starts, {}, Watch((0.1, 0.1), period=7))
    for start, end, failed in zip(starts.T, ends.points.T, ends.failed, strict=True):
        path = scene.model_copy(update={"start": start}).rule_runner(0).run()
        assert failed == (path.status in (Status.DIVERGED, Status.UNDEFINED))
        assert failed or tuple(path.points[:, -1]) == tuple(end)


@pytest.mark.parametrize(
    ("f", "optimizer", "lr"),
    [
        ("rastrigin", "momentum", 0.004),
        ("himmelblau", "gd", 0.012),
        ("two_weights", "gd", 0.04),
        ("saddle", "gd", 0.1),
        ("bowl", "gd", 1.001),
        ("x^2-0.01y^2", "gd", 0.05),
        ("himmelblau", "newton", 1),
        ("rastrigin", "gd_armijo", 1),
    ],
)
def test_basins_agree_with_verdicts(f, optimizer, lr):
    scene = Scene(f=f, steps=300, runs=[{"optimizer": optimizer, "params": {"lr": lr}}])
    basins = saddlescope.basins(scene, size=13)
    assert sum(target.share for target in basins.targets) + basins.failed + basins.unsettled == pytest.approx(1)
    for (j, i), cell in np.ndenumerate(basins.cells):
        path = saddlescope.paths(scene.model_copy(update={"start": (basins.x[i], basins.y[j])}))[0]
        assert (cell == -1) == (path.verdict == "diverged")
        if path.verdict in ("minimum", "saddle", "maximum"):
            target = basins.targets[cell]
            assert cell >= 0 and target.kind == path.verdict
            assert np.hypot(target.x - path.x[-1], target.y - path.y[-1]) < 0.04


def test_basins_find_kinks_and_minima_outside_the_view():
    def targets(f, lr):
        scene = Scene(f=f, view=(-2, 2, -2, 2), steps=600, runs=[{"optimizer": "gd", "params": {"lr": lr}}])
        return [(round(t.x, 6), round(t.y, 6), t.share) for t in saddlescope.basins(scene, size=16).targets]

    assert targets("abs(x - 1) + abs(y)", 0.01) == [(1, 0, 1)]
    assert targets("(x - 40)^2 + y^2", 0.1) == [(40, 0, 1)]
    assert targets("x + y", 0.1) == []


def test_runs_that_jitter_with_their_batches_belong_to_their_minimum():
    found = saddlescope.basins(
        Scene(data={"set": "wave"}, runs=[{"optimizer": "gd", "params": {"lr": 0.1}, "batch": 4}]), size=24
    )
    assert sorted(round(target.y) for target in found.targets if target.share > 0.2) == [-2, 2]


def test_on_large_data_a_map_shrinks_and_says_so():
    found = saddlescope.basins(Scene(data={"set": "line"}, steps=20), size=256, work=1e9)
    assert found.shrunk and len(found.x) < 20


@pytest.mark.parametrize("optimizer", ["gd", "momentum"])
def test_the_edge_of_stability(optimizer):
    scene = Scene(f="x^2 + 5y^2", start=(1, 1), steps=500, runs=[{"optimizer": optimizer}])
    over = [{"name": "lr", "low": 0.01, "high": 0.5, "log": False}, {"name": "beta", "low": 0, "high": 0.95}]
    found = saddlescope.sweep(scene, over=over[: len(scene.runs[0].params)], size=120)
    for beta, diverged in zip([0] if found.y is None else found.y, found.diverged, strict=True):
        clear = abs(found.x / (2 * (1 + beta) / 10) - 1) > 0.002
        np.testing.assert_array_equal(diverged[clear], (found.x > 2 * (1 + beta) / 10)[clear])


def test_a_swept_cell_is_the_run_with_those_settings():
    scene = Scene(f="beale", runs=[{"optimizer": "adam"}])
    found = saddlescope.sweep(scene, size=9)
    path = saddlescope.paths(
        Scene(f="beale", runs=[{"optimizer": "adam", "params": {"lr": found.x[4], "beta1": found.y[6]}}])
    )[0]
    assert found.loss[6, 4] == pytest.approx(path.loss[-1], rel=1e-9)
    assert found.steps[6, 4] == np.flatnonzero(path.loss > found.goal)[-1] + 1


def test_tuned_settings_and_their_neighbours_reach_the_goal():
    scene = Scene(f="tilted_ravine")
    race = saddlescope.tune(scene)
    assert [entry.steps for entry in race.leaderboard] == sorted(entry.steps for entry in race.leaderboard)
    for entry in race.leaderboard:
        for factor in (1, 0.92, 1.08):
            run = {
                "optimizer": scene.runs[entry.run].optimizer,
                "params": entry.params | {"lr": factor * entry.params["lr"]},
            }
            loss = saddlescope.paths(Scene(f="tilted_ravine", runs=[run]))[0].loss
            assert loss[-1] <= race.goal
            assert factor != 1 or np.flatnonzero(loss > race.goal)[-1] + 1 == entry.steps
    (gd,) = [entry for entry in race.leaderboard if entry.run == 0]
    assert 0.09 < gd.working_rates[1] < 2 / 20
