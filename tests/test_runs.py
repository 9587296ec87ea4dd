"""The seam between runs and verdicts: any objective, any runner, and rules told by their graphs."""

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der, rosen_hess_prod

import saddlescope
from helpers import STEPPING
from saddlescope import Scene
from saddlescope.analysis.motion import length
from saddlescope.analysis.verdicts import judge
from saddlescope.api.describe import describe
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.recognition import recognise
from saddlescope.optimize.trajectory import Trajectory
from saddlescope.surfaces.objective import Objective


class Smooth(Objective):
    def __init__(self, dimension, *functions):
        self.size, self.functions = dimension, functions

    @property
    def dimension(self):
        return self.size

    def loss(self, point):
        return self.functions[0](point)

    def gradient(self, point):
        return self.functions[1](point)

    def hessian_times(self, point, vector):
        return self.functions[2](point, vector)


def quadratic(*curvatures):
    h = np.array(curvatures, float)
    return Smooth(len(h), lambda p: h @ p**2 / 2, lambda p: h * p, lambda _, v: h * v)


WELL = Smooth(
    4,
    lambda p: -np.exp(-p @ p),
    lambda p: 2 * p * np.exp(-p @ p),
    lambda p, v: (2 * v - 4 * p * (p @ v)) * np.exp(-p @ p),
)


def descend(objective, start, lr, steps):
    points = [np.array(start, float)]
    for _ in range(steps):
        points.append(points[-1] - lr * objective.gradient(points[-1]))
    slopes = [np.linalg.norm(objective.gradient(point)) for point in points]
    return Trajectory(np.transpose(points), np.array([objective.loss(point) for point in points]), np.array(slopes))


def test_lengths_in_any_dimension():
    assert [length(np.array(v, float)) for v in ([-2], [3, 4], [0, 3, 4], [1e200] * 4)] == [2, 5, 5, 2e200]


@pytest.mark.parametrize(
    ("objective", "start", "lr", "steps", "verdict"),
    [
        (quadratic(1, 2, 3), (0, 3, 4), 0.3, 100, "minimum"),
        (quadratic(1, 2, 3), (0, 3, 4), 0.001, 100, "moving"),
        (quadratic(1, 1, 2), (1, 1, 1), 1, 100, "oscillating"),
        (quadratic(1, 1, 2), (0, 0, 1), 1.01, 100, "diverged"),
        (quadratic(2, 2, -2), (1, 1, 0), 0.1, 200, "saddle"),
        (quadratic(2, 0, -2), (1, 1, 0), 0.1, 200, "saddle"),
        (quadratic(2, 2, -2), (1, 1, 1e-3), 0.1, 200, "diverged"),
        (quadratic(-1, -2, -3), (0, 0, 0), 0.1, 10, "maximum"),
        (quadratic(*range(1, 41)), np.ones(40), 0.02, 900, "minimum"),
        (WELL, (2, 2, 2, 2), 0.1, 100, "plateau"),
        (WELL, (0.5, 0, 0.5, 0.2), 0.1, 200, "minimum"),
        (Smooth(5, rosen, rosen_der, rosen_hess_prod), np.full(5, 0.5), 0.001, 30_000, "minimum"),
    ],
)
def test_verdicts_in_any_number_of_parameters(objective, start, lr, steps, verdict):
    assert judge(descend(objective, start, lr, steps), objective).name == verdict


def test_a_verdict_names_its_point_in_every_parameter():
    objective = Smooth(3, rosen, rosen_der, rosen_hess_prod)
    assert "minimum (1, 1, 1)" in str(judge(descend(objective, (1.2, 1.1, 0.9), 0.001, 30_000), objective).reason)


def test_a_formulas_native_jets_agree_with_those_made_from_its_three_functions():
    surface, points = Scene(f="hills").surface, np.random.default_rng(0).uniform(-3, 3, (9, 2))
    for steps in (0, 2):
        native, general = surface.newton(points, steps), Objective.newton(surface, points, steps)
        for name in ("point", "loss", "gradient", "hessian", "eigenvalues", "step"):
            np.testing.assert_allclose(getattr(native, name), getattr(general, name), rtol=1e-7, atol=1e-12)


def typed(rule, steps=10, **params):
    return Scene(f="x^2 + 5y^2", start=(1, 1), steps=steps, runs=[{"rule": rule, "params": params}])


@pytest.mark.parametrize(
    ("rule", "params", "limit"),
    [
        ("theta -= lr*g", {"lr": 0.01}, 0.2),
        ("theta = -g*lr + theta  # plain", {"lr": 0.01}, 0.2),
        ("step = eta*grad(theta)\nθ += -step", {"eta": 0.01}, 0.2),
        ("v = v*gamma - g*eta; theta += v", {"eta": 0.01, "gamma": 0.5}, 0.3),
        ("v = v*lr - g*beta; theta += v", {"beta": 0.01, "lr": 0.5}, 0.3),
        ("u += (1 - beta)*(g - u); theta -= lr*u", {"lr": 0.01, "beta": 0.5}, 0.6),
        ("theta -= 2lr*g", {"lr": 0.01}, None),
        ("theta -= lr*g/t", {"lr": 0.01}, None),
        ("theta += m; m = beta*m - lr*g", {"lr": 0.01, "beta": 0.5}, None),
    ],
)
def test_a_rule_gets_its_stability_limit_however_it_is_written(rule, params, limit):
    assert saddlescope.paths(typed(rule, 300, **params))[0].judgement.lr_limit == pytest.approx(limit)


@pytest.mark.parametrize("name", STEPPING)
def test_each_optimizer_is_recognised_under_other_names_and_no_other_is(name):
    respelled = OPTIMIZERS[name].rule.replace("lr", "alpha").replace("beta", "rho_").replace("_hat", "_corrected")
    known = recognise(respelled + "  # again")
    assert (known.optimizer.name, known.names["alpha"]) == (name, "lr")
    assert recognise(OPTIMIZERS[name].rule + "\ntheta *= 0.999") is None


def test_sliders_sweeps_and_tuning_follow_a_parameters_role_and_not_its_name():
    own = typed("v = v*gamma - g*eta; theta += v", 100, eta=0.01, gamma=0.5)
    built_in = own.model_copy(update={"runs": [{"optimizer": "momentum", "params": {"lr": 0.01, "beta": 0.5}}]})
    mine, theirs = (describe(scene).runs[0].hyperparameters for scene in (own, built_in))
    assert [(each.name, each.tuned) for each in mine] == [("eta", True), ("gamma", True)]
    assert [(each.scale, each.range) for each in mine] == [(each.scale, each.range) for each in theirs]
    mine, theirs = (saddlescope.sweep(scene, size=12) for scene in (own, built_in))
    np.testing.assert_array_equal([mine.x, mine.y], [theirs.x, theirs.y])
    mine, theirs = (saddlescope.tune(scene).leaderboard[0] for scene in (own, built_in))
    assert (list(mine.params.values()), mine.steps) == (list(theirs.params.values()), theirs.steps)


@pytest.mark.parametrize(
    ("rule", "each_step"),
    [
        ("theta -= lr*g", (0, 1, 0)),
        ("m = 0.9m - lr*grad(theta + 0.9m); theta += m", (0, 1, 0)),
        (OPTIMIZERS["sam"].rule.replace("rho", "0.05"), (0, 2, 0)),
        ("theta -= lr*(g + grad(theta))/2", (0, 1, 0)),
        ("theta -= lr*grad(theta)*unit(1); theta -= lr*grad(theta)*unit(2)", (0, 2, 0)),
        ("unused = loss(theta) + norm(grad(2theta)); theta -= lr*g", (0, 1, 0)),
        ("theta -= lr*old; old = g", (0, 1, 0)),
        ("p = theta - lr*g; theta = where(loss(p) < loss(theta), p, theta)", (2, 1, 0)),
        ("theta -= lr*solve(hessian(theta), g)", (0, 1, 1)),
        ("theta *= 1 - lr", (0, 0, 0)),
    ],
)
def test_a_path_counts_what_its_rule_works_out(rule, each_step):
    counted = saddlescope.paths(typed(rule, lr=0.05))[0].evaluations
    assert (counted.loss, counted.gradient, counted.hessian) == tuple(10 * count for count in each_step)


def test_a_run_that_stops_early_is_charged_only_its_steps_and_the_race_agrees(client):
    left = saddlescope.paths(Scene(f="log(w)", start=[1], steps=99, runs=[{"optimizer": "gd", "params": {"lr": 0.1}}]))
    assert left[0].evaluations.gradient == len(left[0].x) - 1 < 99
    (entry,) = saddlescope.tune(typed("m = 0.5m - lr*grad(theta + 0.5m); theta += m", 100, lr=0.05)).leaderboard
    assert entry.gradients == entry.steps
    (path,) = client.post("api/paths", json={"f": "bowl", "steps": 7, "runs": [{"optimizer": "newton"}]}).json()[
        "paths"
    ]
    assert path["evaluations"] == {"loss": 0, "gradient": 7, "hessian": 7}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("theta = thta - lr*g", "Did you mean theta"),
        ("m_hat = g; theta -= lr*mhat", "Did you mean m_hat"),
        ("theta -= lr*grad", "The gradient is g"),
        ("theta -= lr*g[0]", "unit"),
        ("theta -= lr*loss*g", "needs its argument"),
    ],
)
def test_a_slip_never_becomes_a_parameter(rule, words):
    with pytest.raises(saddlescope.InputError, match=words):
        describe({"f": "bowl", "runs": [{"rule": rule}]})


def test_usual_names_get_their_usual_values_and_steps_is_the_runs_length():
    rule = "m = beta_1*m + g; theta -= eta*m/(|g| + epsilon) * gamma"
    (run,) = describe({"f": "bowl", "runs": [{"rule": rule}]}).scene.runs
    assert run.params == {"eta": 0.01, "beta_1": 0.9, "gamma": 0.5, "epsilon": 1e-8}
    for link in ("run=rule", "run=rule:steps=0.5"):
        scene = saddlescope.from_link(f"?f=w^2&start=0&steps=8&{link}&rule1=theta=t/steps")
        assert saddlescope.paths(scene)[0].x.tolist() == [step / 8 for step in range(9)]


def test_a_deep_rule_is_told_apart_without_multiplying_it_out():
    chains = [f"{c}{i + 1} = sin({c}{i}) + cos({c}{i})" for c in "ab" for i in range(30)]
    assert recognise("; ".join(["a0 = sin(p*g); b0 = sin(q*g)", *chains, "theta -= a30 + b30"])) is None
