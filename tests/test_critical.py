import math
import random
import re

import numpy as np
import pytest
import sympy

import saddlescope
from helpers import X, Y, random_formula, reference, search
from saddlescope.surfaces.gallery import GALLERY
from saddlescope.surfaces.surface import within

R = math.sqrt(0.5)
MIN, MAX, SADDLE = "minimum", "maximum", "saddle"
HARD = {
    "x^4+y^4": [(0, 0, MIN, "nearby")],
    "x^3-3x*y^2": [(0, 0, SADDLE, "nearby")],
    "x^4+y^4-y^2": [(0, 0, SADDLE, "nearby"), (0, R, MIN, "nearby"), (0, -R, MIN, "nearby")],
    "x^4+3x*y^2+y^2": [(0, 0, MIN, "nearby"), (-1 / 3, 2 / 9, SADDLE, "hessian"), (-1 / 3, -2 / 9, SADDLE, "hessian")],
    "(y-x^2)*(y-2x^2)": [(0, 0, SADDLE, "nearby")],
    "x^3+y^2": [(0, 0, SADDLE, "nearby")],
    "-x^6-y^2": [(0, 0, MAX, "nearby")],
    "(1-x*y)^2": [(0, 0, SADDLE, "hessian")],
    "(x^2+y^2-1)^2": [(0, 0, MAX, "hessian")],
    "x^3-0.000001x+y^2": [(1e-3 / 3**0.5, 0, MIN, "hessian"), (-1e-3 / 3**0.5, 0, SADDLE, "hessian")],
    "1e-12*(x^2+y^2)": [(0, 0, MIN, "hessian")],
    "1e12*(x^2-y^2)": [(0, 0, SADDLE, "hessian")],
    "1e9+x^2+y^2": [(0, 0, MIN, "hessian")],
    "sqrt(x^2+y^2)": [(0, 0, MIN, "kink")],
    "abs(x)+abs(y)": [(0, 0, MIN, "kink")],
    "-max(abs(x),abs(y))": [(0, 0, MAX, "kink")],
    "abs(x)+y^2": [(0, 0, MIN, "kink")],
    "x+y": [],
    "exp(x)+y^2": [],
    "x*log(x)+y^2": [(1 / math.e, 0, MIN, "hessian")],
    "y^2-log(x)-x": [],
    "1/x+y^2": [],
    "log(x^2+y^2)": [],
    "exp(-300*(x^2+y^2))": [(0, 0, MAX, "hessian")],
}
CURVES = {"(1-x*y)^2": 2, "(x^2+y^2-1)^2": 1}


def assert_points(found, wanted, side):
    assert len(found.points) == len(wanted)
    for x, y, kind, test in wanted:
        point = min(found.points, key=lambda point: math.hypot(point.x - x, point.y - y))
        assert (point.kind, point.test) == (kind, test)
        assert math.hypot(point.x - x, point.y - y) < (1e-8 if test == "hessian" else 1e-3 * side)


@pytest.mark.parametrize("case", reference("critical_points.json"), ids=lambda case: case["f"][:24])
def test_reference_surfaces(case):
    found = search(case["f"], case["view"])
    assert found.complete
    assert_points(found, [(x, y, kind, "hessian") for x, y, kind, *_ in case["points"]], 1)
    for x, y, _, *eigenvalues in case["points"]:
        point = min(found.points, key=lambda point: math.hypot(point.x - x, point.y - y))
        assert point.eigenvalues == pytest.approx(eigenvalues, rel=1e-7)


@pytest.mark.parametrize("f", HARD)
def test_hard_cases(f):
    found = search(f)
    assert_points(found, HARD[f], 4)
    assert len(found.curves) == CURVES.get(f, 0)
    assert not len(found.flat)
    proved = all(test == "hessian" for *_, test in HARD[f]) and f not in CURVES
    assert found.complete == proved == (not len(found.undecided))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("f", HARD)
def test_hard_cases_shifted_rotated_and_rescaled(f, seed):
    generator = random.Random(f"{f} {seed}")
    size, height, turn = 10 ** generator.uniform(-2, 2), 10 ** generator.uniform(-6, 6), generator.uniform(0, 7)
    a, b, c, s = generator.uniform(-3, 3) * size, generator.uniform(-3, 3) * size, math.cos(turn), math.sin(turn)
    new = {"x": f"(({c}*(x - {a}) + {s}*(y - {b}))/{size})", "y": f"(({c}*(y - {b}) - {s}*(x - {a}))/{size})"}
    moved = re.sub("(?<![a-z])[xy]", lambda match: new[match[0]], f)
    found = search(
        f"{height}*({moved}) + {generator.uniform(-9, 9)}", (a - 2 * size, a + 1.9 * size, b - 1.8 * size, b + 2 * size)
    )
    assert_points(
        found, [(a + size * (c * x - s * y), b + size * (s * x + c * y), *rest) for x, y, *rest in HARD[f]], 4 * size
    )
    assert [curve.kind for curve in found.curves] == [MIN] * CURVES.get(f, 0)


@pytest.mark.parametrize("f", ["x^4+y^4", "x^3-3*x*y^2", "(y-x^2)*(y-2*x^2)"])
def test_hard_cases_multiplied_out(f):
    expanded = sympy.expand(sympy.sympify(f).subs({"x": X - sympy.Rational(3, 10), "y": Y + sympy.Rational(7, 10)}))
    assert_points(search(str(expanded.evalf())), [(0.3, -0.7, SADDLE if "-" in f else MIN, "nearby")], 4)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_dense_newton_finds_the_search_has_too(seed):
    text, expression = random_formula(random.Random(100 + seed), 2)
    text, expression = f"{text} + sin(2x)*sin(3y)/2", expression + sympy.sin(2 * X) * sympy.sin(3 * Y) / 2
    jet = sympy.lambdify((X, Y), [expression.diff(*by) for by in ([X], [Y], [X, X], [X, Y], [Y, Y])])
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-2, 2, 50)] * 2))
    with np.errstate(all="ignore"):
        for _ in range(40):
            gx, gy, a, b, c = jet(x, y)
            x, y = x - (c * gx - b * gy) / (a * c - b * b), y - (a * gy - b * gx) / (a * c - b * b)
        gx, gy, a, b, c = jet(x, y)
        roots = (np.hypot(gx, gy) < 1e-11) & (abs(x) < 2) & (abs(y) < 2)
    found = search(text)
    assert found.complete
    for i in np.flatnonzero(roots):
        point = min(found.points, key=lambda point: math.hypot(point.x - x[i], point.y - y[i]))
        assert math.hypot(point.x - x[i], point.y - y[i]) < 1e-8
        assert point.kind == (SADDLE if a[i] * c[i] < b[i] ** 2 else MIN if a[i] > 0 else MAX)
    assert all(np.hypot(*jet(*point.place)[:2]) < 1e-10 for point in found.points)


@pytest.mark.parametrize(
    ("f", "kinds", "residual"),
    [
        ("(x^2+y^2-1)^2", [MIN], lambda x, y: x * x + y * y - 1),
        ("abs(x^2+y^2-1)", [MIN], lambda x, y: x * x + y * y - 1),
        ("(x^2+y^2-0.0001)^2", [MIN], lambda x, y: x * x + y * y - 0.0001),
        ("(x^2+y^2*100-1)^2", [MIN], lambda x, y: x * x + 100 * y * y - 1),
        ("x^2*y^2", [MIN, MIN], lambda x, y: x * y),
        ("x*y^2", [MAX, MIN], lambda x, y: y),
        ("(x-y)^3", [SADDLE], lambda x, y: x - y),
    ],
)
def test_curves(f, kinds, residual):
    curves = search(f).curves
    assert sorted(curve.kind for curve in curves) == kinds
    for curve in curves:
        assert abs(residual(curve.x, curve.y)).max() < 1e-9
        assert np.hypot(np.diff(curve.x), np.diff(curve.y)).max() < 0.07
        assert ((curve.x[0], curve.y[0]) == (curve.x[-1], curve.y[-1])) == ("x^2+y^2" in f)


@pytest.mark.parametrize(
    ("f", "wanted"),
    [
        ("(x+y)^4+(30*(x-y))^4-(30*(x-y))^2", [(0, 0, SADDLE), (R / 60, -R / 60, MIN), (-R / 60, R / 60, MIN)]),
        (
            sympy.expand((X + Y - 1) ** 4 + (10 * (X - Y)) ** 4 - (10 * (X - Y)) ** 2),
            [(0.5, 0.5, SADDLE), (0.5 + R / 20, 0.5 - R / 20, MIN), (0.5 - R / 20, 0.5 + R / 20, MIN)],
        ),
        (sympy.expand((X + Y - 1) ** 4 + (10 * (X - Y)) ** 4), [(0.5, 0.5, MIN)]),
        ("(y-x^2)^2-x^8", [(0, 0, SADDLE)]),
        ("(y-x^2)^2+x^10", [(0, 0, MIN)]),
    ],
    ids=range(5),
)
def test_stretched_and_bent_valleys(f, wanted):
    assert_points(search(str(f)), [(*point, "nearby") for point in wanted], 4)


def test_a_point_beside_a_curve_is_not_lost():
    for f, side in (("(x^2+900y^2-1)^2", 2), ("(1-x*y)^2", 100)):
        assert [(point.place, point.test) for point in search(f, (-side, side) * 2).points] == [
            (pytest.approx((0, 0)), "hessian")
        ]


@pytest.mark.parametrize(
    "f", ["sqrt(abs(y-x))+0.0001x", "100sqrt(abs(y-0.01x^2))+0.01x", "sign(x)+x^2+y^2", "1/(x-y)^2"]
)
def test_sloping_creases_jumps_and_poles_are_not_critical(f):
    assert not search(f).points + search(f).curves


def test_an_almost_curve_is_proved_to_be_points():
    found = search("(x^2+y^2-1)^2 + 0.000001x")
    assert (found.complete, found.curves, [point.kind for point in found.points]) == (True, [], [MIN, SADDLE, MAX])


def test_edges_are_included():
    assert_points(search("(x-2)^2+y^2"), [(2, 0, MIN, "hessian")], 4)
    assert not search("(x-2.000001)^2+y^2").points


def test_flat_ground_is_said_once_and_underflow_is_not_flat():
    for f in ("3", "sin(x)^2 + cos(x)^2"):
        assert (search(f).flat.tolist(), search(f).points, search(f).complete) == ([[-2, 2, -2, 2]], [], f == "3")
    corner = search("relu(x) + relu(y)")
    np.testing.assert_allclose(corner.flat, [[-2, 0, -2, 0]], atol=0.03)
    assert not corner.points + corner.curves
    far = search("easom", (-100, 100, -100, 100))
    assert (len(far.flat), far.curves, far.complete, {point.test for point in far.points}) == (
        0,
        [],
        False,
        {"hessian"},
    )


def test_ackley_has_440_smooth_points_and_its_kink():
    points = search("ackley", (-5, 5, -5, 5)).points
    assert [point.test for point in points] == ["kink"] + ["hessian"] * 440
    assert (points[0].place, points[0].kind) == ((0, 0), MIN)


def test_an_endless_formula_returns_what_it_has():
    found = search("sin(1/(x*y))")
    assert found.curves and len(found.undecided) and not found.complete
    assert all(abs(np.cos(1 / (curve.x * curve.y))).max() < 1e-6 for curve in found.curves)


def test_constants_split_and_merge_points():
    counts = [len(search("x^4 - a*x^2 + y^2", constants={"a": a}).points) for a in (-1, 0, 1e-4, 1)]
    assert counts == [1, 1, 3, 3]


@pytest.mark.parametrize(
    ("f", "wanted"),
    [
        ("x^4-2x^2", [(-1, MIN), (0, MAX), (1, MIN)]),
        ("x^3", [(0, SADDLE)]),
        ("-x^4", [(0, MAX)]),
        ("abs(x-1)", [(1, MIN)]),
        ("1/x", []),
    ],
)
def test_one_parameter(f, wanted):
    assert sorted((round(point.x, 8), point.kind) for point in search(f, (-2, 2)).points) == wanted


@pytest.mark.parametrize("name", GALLERY)
def test_a_gallery_surface_opens_on_a_picture(name):
    scene = saddlescope.Scene(f=name)
    found = saddlescope.critical_points(scene)
    assert found.points
    assert found.complete or name in ("monkey_saddle", "two_weights", "ackley") or GALLERY[name].group == "benchmarks"
    for path in saddlescope.paths(scene):
        assert path.verdict != "diverged" or "saddle" in name
        assert within(scene.view, np.array([path.x[-1], path.y[-1]])) or name in ("saddle", "monkey_saddle", "hilltop")
        assert np.nanmin(path.loss) < path.loss[0]
