"""Verdicts that were once wrong, verdicts against a far longer run, and maps against verdicts."""

import random

import numpy as np
import pytest

import saddlescope
from helpers import STEPPING, path_of, random_formula
from saddlescope import Scene
from saddlescope.api.describe import describe
from saddlescope.api.steps import step
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.scene.spec import Spec

PROJECTED = Scene(
    f="(x-2)^2+2(y-1)^2",
    start=(-0.5, -0.5),
    runs=[{"rule": "p = theta - lr*g; theta = p/max(1,norm(p))", "params": {"lr": 0.1}}],
)


@pytest.mark.parametrize(
    ("f", "start", "optimizer", "params", "verdicts"),
    [
        ("sign(x)+x^2+y^2", [2, 1], "gd", {"lr": 0.1}, {"resting"}),
        ("six_hump_camel", [-1.5, -0.7], "saddle_free_newton", {"lr": 3}, {"oscillating", "moving", "diverged"}),
        ("beale", [-3.6, -3.8], "newton", {"lr": 3}, {"oscillating", "moving", "diverged"}),
        ("tan(y)*(y-1.5)+0.2x^2+0.3y^2", [-0.25, 0.17], "adamw", {"lr": 0.00061}, {"moving"}),
        ("bowl", [-3.3, 2.1], "momentum", {"lr": 0.1, "beta": 1.01}, {"diverged"}),
        ("bowl", [-3.3, 2.1], "momentum", {"lr": 0.1, "beta": 1.1}, {"diverged"}),
        ("bowl", [-3.3, 2.1], "momentum", {"lr": 0.1, "beta": 1.5}, {"diverged"}),
        ("x^2-0.01y^2+y^4", [1, 1e-9], "gd", {"lr": 0.02}, {"moving"}),
    ],
)
def test_verdicts(f, start, optimizer, params, verdicts):
    assert path_of(f, start, optimizer, 200, **params).verdict in verdicts


def test_the_sentence_names_the_cause():
    assert "at the minimum (3, 2)" in path_of("himmelblau", [1, 1], lr=0.1).reason
    assert all("negative" in path_of("bowl", [1, 1], name, lr=-0.1).reason for name in ("gd", "adam"))
    exact = {"rule": "theta = theta - dot(g,g)/dot(g,times(hessian(theta),g))*g"}
    (path,) = saddlescope.paths(Scene(f="x^2+y^2", start=(2, 1), runs=[exact]))
    assert path.verdict == "minimum" and "0/0" in path.reason
    decayed = {"f": "bowl", "runs": [{"rule": "lr = lr*0.99; theta -= lr*g"}]}
    assert "stays 0" in saddlescope.paths(Scene(**decayed))[0].reason
    assert "stays 0" in str(describe(Spec(**decayed)).runs[0].warning)


def test_a_valley_too_narrow_for_doubles_is_not_its_minimum():
    rows = {
        "x": [1_700_000_000 + 60 * i for i in range(10)],
        "y": [20, 20.4, 20.5, 20.9, 21.3, 21.4, 21.8, 22, 22.4, 22.6],
    }
    assert "minimum" not in [path.verdict for path in saddlescope.paths(Scene(data=rows))]


def test_a_steady_fall_is_no_plateau():
    x = np.linspace(80, 760, 14)
    rows = {"x": x.tolist(), "y": (440 * 3e-4 * x / (1 + 3e-4 * x)).tolist()}
    scene = Scene(data=rows, model="b1*b2*x/(1+b2*x)", view=(-3, 3, -3, 3))
    assert "plateau" not in [path.verdict for path in saddlescope.paths(scene)]
    assert "plateau" not in [path.verdict for path in saddlescope.paths(Scene(f="e^(2x)(x+y^2+2y)"))]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_verdict_holds_when_the_run_goes_on_100_times_longer(optimizer):
    for seed in range(6):
        generator = random.Random(f"{optimizer} {seed}")
        f = random_formula(random.Random(seed), 2)[0] + " + 0.1(x^2+y^2)"
        start, lr = [generator.uniform(-2, 2) for _ in "xy"], 10 ** generator.uniform(-2, 0.5)
        params = {"lr": lr} if optimizer in STEPPING else {}
        short, long = (path_of(f, start, optimizer, steps, **params) for steps in (200, 20_000))
        span = np.hypot(np.ptp(short.x), np.ptp(short.y))
        gaps = np.hypot(long.x - short.x[-1], long.y - short.y[-1])
        bursts = "eps" in OPTIMIZERS[optimizer].rule and long.verdict == "oscillating"  # as its divisor decays
        if short.verdict in ("minimum", "saddle", "maximum", "resting") and not bursts:
            assert np.median(gaps[len(short.x) - 1 :]) < 0.1 * span, (f, start, lr)
        if short.verdict == "diverged":
            assert gaps[-1] > 100 * span or len(long.x) < 20_001, (f, start, lr)
        if short.verdict == "oscillating":
            assert long.verdict != "diverged", (f, start, lr)


def test_a_projected_run_is_at_rest_on_its_card_and_on_its_map():
    (path,) = saddlescope.paths(PROJECTED)
    (target,) = saddlescope.basins(PROJECTED, size=24).targets
    assert path.verdict == "resting" and target.resting and target.share == 1
    assert (target.x, target.y) == pytest.approx((path.x[-1], path.y[-1]))


def test_runs_that_jitter_around_a_minimum_belong_to_it():
    scene = Scene(data={"set": "outliers"}, loss="mae")
    assert "Jitters" in saddlescope.paths(scene)[0].reason
    assert saddlescope.basins(scene, size=24).unsettled < 0.05


def test_a_sweep_takes_its_goal_from_its_own_cells():
    scene = Scene(f="hills")
    sweep, first = saddlescope.sweep(scene), saddlescope.probe(scene, at=scene.start).loss
    assert (sweep.goal - np.nanmin(sweep.loss)) / (first - np.nanmin(sweep.loss)) == pytest.approx(1e-3, rel=0.1)


def test_the_race_ranks_luck_last_names_divergence_and_takes_any_rule():
    robust = [entry.robust for entry in saddlescope.tune(Scene(f="rosenbrock")).leaderboard]
    assert robust == sorted(robust, reverse=True) and robust[0]
    assert {entry.run for entry in saddlescope.tune(Scene(f="saddle")).leaderboard if entry.diverged} == {0, 1}
    assert saddlescope.tune(Scene(f="x^3-3x+y^2")).goal == pytest.approx(-2, abs=0.01)
    race = saddlescope.tune(Scene(f="booth", runs=[{"rule": "theta -= 0.05*g"}, {"optimizer": "gd"}]))
    assert [(entry.run, list(entry.params)) for entry in race.leaderboard] == [(1, ["lr"]), (0, [])]


def test_newtons_step_shows_the_hessian_as_a_matrix():
    scene = Scene(f="3x^2+5xy-y^2", start=(1, 2), runs=[{"optimizer": "newton"}])
    hessian, update = (line[0] for line in step(scene).lines)
    matrix = "<mtr><mtd><mn>6</mn></mtd><mtd><mn>5</mn></mtd></mtr>"
    matrix += '<mtr><mtd><mn>5</mn></mtd><mtd><mo form="prefix">−</mo><mn>2</mn>'
    assert matrix in hessian and matrix in update
    assert "<mtr><mtd><mn>16</mn></mtd></mtr><mtr><mtd><mn>1</mn></mtd></mtr>" in update
