"""Every operator, in all three evaluators."""

import mpmath
import numpy as np
import pytest

from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.evaluate import Tape
from saddlescope.formula.graph import apply, named
from saddlescope.formula.intervals import Interval
from saddlescope.formula.operators import OPERATORS
from saddlescope.native import elementary, kernel
from saddlescope.native.kernel import Kernel, Program

NAMES = "abc"
SPECIAL = [0.0, 1.0, -1.0, 2.0, -3.0, 0.5, 5e-324, 1e-310, 1e-200, 709.7, -745.0, 710.0, 1e13, 1e22, -1e300, np.pi / 2]
EXPONENTS = {"powi": 5, "odd_power": 0.6}
CASES = [name for name in OPERATORS if name != "sum"]


def node_of(name):
    arguments = [named(letter) for letter in NAMES[: OPERATORS[name].arity]]
    if name in ("or", "and"):
        arguments = [argument > 0 for argument in arguments]
    if name in EXPONENTS:
        return apply(name, arguments[0], EXPONENTS[name])
    return apply(name, abs(arguments[0])) if name == "positive" else apply(name, *arguments)


def samples(random, count, special=SPECIAL):
    pool = [
        random.normal(size=count) * 3,
        random.normal(size=count) * 10.0 ** random.uniform(-12, 12, count),
        random.choice(special, count),
    ]
    return np.choose(random.integers(0, 3, count), pool)


def natively(node, values, wide):
    names = [named(name) for name in values]
    state = np.array([*values.values(), values["a"]])
    Kernel(Program({name: name for name in names} | {named("out"): node}, names if wide else ())).run(state, 1, b"")
    return state[-1]


@pytest.mark.parametrize("name", CASES)
def test_native_code_agrees_with_numpy_and_with_itself(name, monkeypatch):
    random = np.random.default_rng(1)
    odd = SPECIAL if name in ("or", "and", "lt", "le", "eq", "chain") else [*SPECIAL, np.inf, -np.inf, np.nan]
    values, node = {letter: samples(random, 1024, odd) for letter in NAMES}, node_of(name)
    single = natively(node, values, wide=False)
    np.testing.assert_allclose(single, Tape([node]).values(values)[0], rtol=2e-15, atol=1e-322)
    np.testing.assert_array_equal(natively(node, values, wide=True), single)
    monkeypatch.setattr(elementary, "AVX512", False)
    np.testing.assert_array_equal(natively(node, values, wide=True), single)
    monkeypatch.setattr(kernel, "LARGE", 0)
    np.testing.assert_array_equal(natively(node, values, wide=True), single)


@pytest.mark.parametrize(("name", "ulps"), [("exp", 1.5), ("log", 1.5), ("sin", 2), ("cos", 2), ("tanh", 4)])
def test_inline_functions_match_mpmath(name, ulps):
    random = np.random.default_rng(2)
    near_zeros = random.integers(1, 10**11, 256) * (np.pi / 2)
    a = np.concatenate([samples(random, 1536), near_zeros, 1 + random.normal(size=256) * 1e-9])
    a = abs(a) + 5e-324 if name == "log" else a.clip(-750, 709.7) if name == "exp" else a
    with mpmath.workdps(50):
        for argument, value in zip(a, natively(node_of(name), {"a": a}, wide=True), strict=True):
            exact = getattr(mpmath, name)(mpmath.mpf(argument))
            assert abs(value - exact) <= ulps * mpmath.mpf(np.spacing(abs(float(exact)))), argument


@pytest.mark.parametrize("name", CASES)
def test_enclosures_hold_sampled_values(name):
    random, tape = np.random.default_rng(3), Tape([node_of(name)])
    lows = {letter: samples(random, 3000) for letter in NAMES}
    highs = {
        letter: low + abs(samples(random, 3000)) * random.choice([0, 1e-9, 1], 3000) for letter, low in lows.items()
    }
    lo, hi = tape.enclosures({letter: Interval(lows[letter], highs[letter]) for letter in NAMES})[0]
    assert not np.isnan([lo, hi]).any()
    for attempt in range(24):
        shares = random.choice([0, 1, random.random()], (3, 3000))
        points = {
            letter: lows[letter] * (1 - share) + highs[letter] * share
            for letter, share in zip(NAMES, shares, strict=True)
        }
        points = {
            letter: (point.round() if attempt % 2 else point).clip(lows[letter], highs[letter])
            for letter, point in points.items()
        }
        value = tape.values(points)[0]
        assert (~np.isfinite(value) | ((lo <= value) & (value <= hi))).all()


@pytest.mark.parametrize("name", [name for name in CASES if OPERATORS[name].partials])
def test_partials_match_finite_differences(name):
    random, node = np.random.default_rng(4), node_of(name)
    values = {letter: random.uniform(-3, 3, 200) for letter in NAMES}
    for letter in NAMES[:2]:
        above, below = (Tape([node]).values(values | {letter: values[letter] + step})[0] for step in (1e-6, -1e-6))
        slope = np.broadcast_to(Tape(differentiate([node], named(letter))).values(values)[0], 200)
        defined = np.isfinite(above - below)
        assert defined.sum() > 30
        np.testing.assert_allclose(slope[defined], ((above - below) / 2e-6)[defined], rtol=1e-5, atol=1e-7)
