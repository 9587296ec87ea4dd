import numpy as np
import pytest

import saddlescope
from helpers import path_of

CASES = [
    ("x^2+0.001(y-1)^2", [2000, 0], 0.1, 200, "moving"),
    ("x^2/2", [1], 2.001, 200, "diverged"),
    ("x^2/2", [1], 1, 100, "minimum"),
    ("x^2/2", [1], 2, 100, "oscillating"),
    ("x^2/2", [1], 3, 10, "diverged"),
    ("x^2/2", [1, 0], 1, 1, "minimum"),
    ("x^2/2", [1, 0], 2.01, 100, "diverged"),
    ("x^2/2", [1], 3, 1000, "diverged"),
    ("abs(x)", [1], 0.3, 100, "oscillating"),
    ("(1-x*y)^2", [1, -1], 0.1, 100, "saddle"),
    ("(1-x*y)^2", [1, -0.999], 0.1, 300, "minimum"),
    ("(1-x*y)^2", [1, -0.999], 0.01, 280, "moving"),
    ("-x^2-y^2", [0, 0], 0.1, 100, "maximum"),
    ("sqrt(x^2+y^2)", [0, 0], 0.1, 100, "minimum"),
    ("1-exp(-x^2-y^2)", [3, 3], 0.1, 100, "plateau"),
    ("sigmoid(x)+sigmoid(y)", [8, 8], 0.1, 200, "plateau"),
    ("relu(x)", [1], 0.07, 100, "plateau"),
    ("x^2+y^2", [3, 3], 1e-6, 100, "moving"),
    ("x+y", [0, 0], 0.1, 100, "moving"),
    ("x^2-y^2", [1, 0.01], 0.1, 200, "diverged"),
    ("y^2+log(x)", [1, 1], 0.1, 100, "undefined"),
    ("(x-50)^2+y^2", [1, 1], 0.1, 200, "minimum"),
    ("(1-x)^2+100(y-x^2)^2", [-1.2, 1], 0.001, 300, "moving"),
]


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (2.0**-40, 0), (2.0**30, 0), (1, 1e9)])
@pytest.mark.parametrize(("f", "start", "lr", "steps", "verdict"), CASES)
def test_the_verdict_ignores_scale_and_shift(f, start, lr, steps, verdict, scale, shift):
    assert path_of(f"{scale}*({f}) + {shift}", start, steps=steps, lr=lr / scale).verdict == verdict


def test_newton_and_weight_decay():
    assert path_of("rosenbrock", [-1.2, 1], "newton", 6).verdict == "minimum"
    assert path_of("himmelblau", [0, 0], "adamw", 40_000, lr=0.05, weight_decay=1).verdict == "resting"
    assert path_of("x^2-0.01y^2", [1000, 0.1], steps=200, lr=0.1).verdict != "saddle"


def test_the_sentence_gives_the_evidence():
    assert "3 is above 2/λmax = 2" in path_of("x^2/2", [1], lr=3).reason
    assert "saddle (0, 0) after" in path_of("(1-w1*w2)^2", [1, -1], lr=0.1).reason
    assert "minimum 0, up to 0.2 away" in path_of("abs(x)", [1], lr=0.3).reason
    assert path_of("x^2 + 10y^2", [1, 1], lr=0.01).judgement.lr_limit == pytest.approx(0.1)


def test_a_run_stops_where_it_leaves_the_domain_and_the_others_go_on():
    runs = [{"optimizer": "gd", "params": {"lr": lr}} for lr in (0.1, 1e-4)]
    left, stayed = saddlescope.paths(saddlescope.Scene(f="y^2 + log(x)", start=(1, 1), steps=100, runs=runs))
    assert left.x[-1] < 0 < left.x[-2] and np.isnan(left.loss[-1]) and np.isfinite(left.loss[:-1]).all()
    assert len(stayed.x) == 101


def test_momentum_rolls_on():
    ends = [path_of("x^4-2x^2+0.5x", [1.8], name, 500, lr=0.01).x[-1] for name in ("gd", "momentum")]
    assert ends == pytest.approx([0.9304, -1.0575], abs=1e-4)
    escapes = [
        np.argmax(path_of("(1-w1*w2)^2", [1, -0.999], name, 500, lr=0.01).loss < 0.5) for name in ("gd", "momentum")
    ]
    assert escapes == [345, 69]
