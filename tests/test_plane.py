"""The whole plane, the first view and the lowest point, against SymPy, dense grids and published values."""

import random
import time

import numpy as np
import pytest
import sympy

import saddlescope
from helpers import X, Y, random_formula, reference, search
from saddlescope import InputError, Scene, cache
from saddlescope.api.shown.points import shown_points, shown_probe
from saddlescope.surfaces.surface import within

PROBLEMS = reference("own_problems.json")


def everything(found):
    return sorted([*found.points, *found.outside], key=lambda point: np.round(point.place, 7).tolist())


@pytest.mark.parametrize("case", PROBLEMS["no_view"], ids=lambda case: case["f"])
def test_the_first_view_shows_the_answer(case):
    found = saddlescope.critical_points(Scene(f=case["f"]))
    assert [point.kind for point in everything(found)] == [kind for *_, kind in case["points"]]
    assert np.allclose([point.place for point in everything(found)], [point[:2] for point in case["points"]], atol=1e-6)
    assert not found.outside
    assert found.everywhere == ("sqrt" not in case["f"])


@pytest.mark.parametrize("seed", range(25))
def test_a_polynomial_has_the_points_that_sympy_solves_for(seed):
    generator = random.Random(seed)
    powers = [(3, 0), (0, 3), (2, 1), (1, 2), (2, 0), (0, 2), (1, 1), (1, 0), (0, 1)]
    loss = X**3 + 2 * Y**2 + sum(generator.randint(-30, 30) * X**i * Y**j for i, j in generator.sample(powers, 4))
    slopes = [loss.diff(X), loss.diff(Y)]
    xs, ys = ({sympy.N(root, 40) for root in sympy.real_roots(sympy.resultant(*slopes, other))} for other in (Y, X))
    wanted = [(x, y) for x in xs for y in ys if all(abs(slope.subs({X: x, Y: y})) < 1e-25 for slope in slopes)]
    found = search(str(loss))
    assert found.everywhere
    assert len(everything(found)) == len(wanted)
    for point in everything(found):
        x, y = min(wanted, key=lambda place: abs(place[0] - point.x) + abs(place[1] - point.y))
        assert point.place == pytest.approx((float(x), float(y)), rel=1e-13)
        values = np.linalg.eigvalsh(np.array(sympy.hessian(loss, (X, Y)).subs({X: x, Y: y}), float))
        if abs(values).min() > 1e-9:
            assert point.kind == ("minimum" if values[0] > 0 else "maximum" if values[1] < 0 else "saddle")
        if point.exact:
            place = {X: sympy.sympify(point.exact.x), Y: sympy.sympify(point.exact.y)}
            assert [sympy.expand(slope.subs(place)) for slope in slopes] == [0, 0]
            assert point.exact.loss is None or sympy.expand(loss.subs(place) - sympy.sympify(point.exact.loss)) == 0


@pytest.mark.parametrize(
    ("f", "exact"),
    [
        ("xy(100-x-y)", ("100/3", "100/3", "1000000/27")),
        ("x^3-36x+y^2", ("-2*sqrt(3)", "0", "48*sqrt(3)")),
        ("0.1x^2+x/3+(y-0.7)^2", ("-5/3", "7/10", "-5/18")),
        ("x+2/x+y^2", ("sqrt(2)", "0", "2*sqrt(2)")),
        ("x exp(-x^2-y^2)", ("sqrt(2)/2", "0", None)),
        ("y sqrt(x)-y^2-x+6y", ("4", "4", "12")),
        ("(x-1)^2+(y-sqrt(1765))^2", ("1", "sqrt(1765)", "0")),
        ("t^3-3t^2-3t", ("1+sqrt(2)", None, "-5-4*sqrt(2)")),
    ],
)
def test_exact_places_and_values(f, exact):
    points = saddlescope.critical_points(Scene(f=f)).points
    assert exact in [(point.exact.x, point.exact.y, point.exact.loss) for point in points]


@pytest.mark.parametrize("f", ["(x-pi)^2+y^2", "x^4-8x+y^2", "(x-sqrt(2))^2+(y-e)^2", "(x-log(1872))^2+y^2"])
def test_a_rounded_number_is_not_called_exact(f):
    assert [point.exact for point in saddlescope.critical_points(Scene(f=f)).points] == [None]


@pytest.mark.parametrize(
    ("f", "everywhere", "count"),
    [
        ("(x^2+y^2)^2", True, 1),
        ("x^3+x+y^2", True, 0),
        ("x^2*x/x+y^2", True, 0),
        ("log(x)-x+log(y)+y", True, 0),
        ("(x+y)/(1+x^2+y^2)", True, 2),
        ("(x^2+y^2)exp(y^2-x^2)", True, 3),
        ("(x^2+y^2-1e6)^2", False, 1),
        ("(x-pi)^2+sqrt(2)*y^2", True, 1),
        ("x^3/3-sqrt(3)*x^2+3x+y^2", False, None),
        ("x^3/3-sqrt(2)*x^2+2x+y^2", False, 1),
        ("x^2+2*sqrt(3)*x*y+3y^2", False, None),
        ("x^2+sin(pi)*x^3+y^2", False, 1),
        ("(x^2-2)^2+y^2+0*log(x^2-2)", True, 0),
        ("x^64-(1e40*x-1)^3+y^2", False, None),
        ("(x^32-(1e40*x-1)^2)^2+y^2", False, None),
        ("cosh(x-700)+(y+0.001)^2", False, 1),
        ("(x+y+1)^60+x*y", False, None),
    ],
)
def test_everywhere_is_said_only_with_a_proof(f, everywhere, count):
    found = search(f)
    assert found.everywhere == everywhere == (found.reach is None)
    assert count in (None, len(everything(found)))


@pytest.mark.parametrize(
    "f",
    [
        "x^3-3x+y^2",
        "log(x-4)^2+y^2",
        "-log(x)-log(y)-log(1-x-y)",
        "-exp(-(x-50)^2-(y-30)^2)",
        "|x-10|+|y-20|",
        "2x^3+6xy^2-3y^3-150x",
        "sin(x/100)+cos(y/100)",
        "t^3-300t",
        "xy+50/x+20/y",
        "e^(2x)(x+y^2+2y)",
        "x^2(2+y^2)+y ln y",
        "x^2+y^2-log(x-7)",
        "sqrt(4-x^2-y^2)*x+y",
    ],
)
def test_the_default_runs_head_for_a_minimum_and_stay_in_view(f):
    scene = Scene(f=f)
    minima = np.array([point.place for point in saddlescope.critical_points(scene).points if point.kind == "minimum"])
    for path in saddlescope.paths(scene):
        places = np.column_stack([path.x] if path.y is None else [path.x, path.y])
        assert within(scene.view, places).all()
        assert np.linalg.norm(minima - places[-1], axis=1).min() < 0.1 * (scene.view[1] - scene.view[0])


def test_a_far_domain_is_framed_and_a_given_start_is_kept_in_view():
    scene = Scene(f="sqrt(x-100)+y")
    assert np.isfinite(saddlescope.probe(scene, at=scene.start).loss)
    scene = Scene(f="(x-50)^2+(y-40)^2", start=(-10, 0))
    assert within(scene.view, np.array([(-10, 0), (50, 40)])).all()


def test_points_beyond_the_view_are_pointed_to():
    shown = shown_points(Scene(f="(x-50)^2+y^2", view=(-3, 3, -3, 3)))
    assert [point.place for point in shown.found.outside] == [(50, 0)]
    assert [pointer.at for pointer in shown.pointers] == [[pytest.approx(2.85, abs=0.1), 0]]


@pytest.mark.parametrize("case", PROBLEMS["lowest"], ids=lambda case: case["name"])
def test_the_lowest_point_of_a_benchmark(case):
    lowest = saddlescope.lowest(Scene(f=case["f"], view=case["view"]))
    assert lowest.loss == pytest.approx(case["lowest"], abs=1e-4)
    assert lowest.place == pytest.approx(case["at"][0], abs=1e-4)
    assert lowest.loss - 1e-6 <= lowest.bound <= lowest.loss


@pytest.mark.parametrize("seed", range(30))
def test_no_place_on_a_dense_grid_is_below_the_lowest_point(seed):
    text, expression = random_formula(random.Random(seed), 2)
    if seed % 2:
        text, expression = f"{text} + abs(x - y/3 - 0.2)", expression + abs(X - Y / 3 - 0.2)
    lowest = saddlescope.lowest(Scene(f=text, view=(-2, 2.5, -3, 1)))
    loss = sympy.lambdify((X, Y), expression)
    grid = loss(*np.meshgrid(np.linspace(-2, 2.5, 400), np.linspace(-3, 1, 400)))
    assert lowest.bound <= lowest.loss <= grid.min() + 1e-8 * (1 + abs(grid.min()))
    assert lowest.loss == pytest.approx(loss(*lowest.place))
    assert lowest.loss - lowest.bound < 1e-2


def test_a_pole_has_no_bound_and_an_empty_domain_no_lowest_point():
    assert search("1/x+y^2").lowest.bound is None
    assert search("log(-1-x^2)+y").lowest is None
    with pytest.raises(InputError, match="no value"):
        saddlescope.lowest(Scene(f="log(-1-x^2)+y"))


def test_the_lowest_loss_of_a_fit_on_the_edge_of_the_view():
    x, y = np.arange(6.0), np.array([1, 3, 4, 8, 9, 11.0])
    lowest = saddlescope.lowest(Scene(data={"x": x.tolist(), "y": y.tolist()}, view=(-1, 1, -9, 9)))
    assert lowest.place == pytest.approx((1, (y - x).mean()))
    assert lowest.bound == pytest.approx((y - x).var())


def test_the_low_ground_comes_first_whatever_the_clock_says(monkeypatch):
    ackley = PROBLEMS["lowest"][0]
    found = search(ackley["f"], ackley["view"])
    assert found.points[0].place == (0, 0)
    cache.forget()
    hours = iter(range(0, 10**9, 3600))
    monkeypatch.setattr(time, "monotonic", lambda: next(hours))
    assert search(ackley["f"], ackley["view"]).points[1:] == found.points[1:]


@pytest.mark.parametrize("reach", [100, 1000])
def test_underflow_is_no_curve(reach):
    found = search("3x e^y-x^3-e^(3y)", (-reach, reach) * 2)
    assert [(point.kind, *np.round(point.place, 9)) for point in found.points] == [("maximum", 1, 0)]
    assert not found.curves


@pytest.mark.parametrize("f", ["log(1+exp(x))-x+y^2", "cosh(x)-sinh(x)+y^2", "log(1+exp(x+y))-x-y", "x+tan(x)"])
def test_cancellation_is_no_curve(f):
    assert Scene(f=f).view == (-3, 3, -3, 3)
    found = search(f, (20, 50, -3, 3))
    assert not found.curves and not found.points


def test_a_cusp_is_framed_with_the_rest():
    points = saddlescope.critical_points(Scene(f="t^(2/3)(6-t)^(1/3)")).points
    assert [(round(point.x, 9), point.kind) for point in points] == [(0, "minimum"), (4, "maximum")]


def test_nothing_false():
    assert not search("x^70+y^70").curves
    assert all(abs(point.y) < 0.01 for point in search("x^2+exp(-1/y^2)").points)
    assert [point.exact is not None for point in search("(x-1e-15)^2*x^2+y^2").points].count(True) <= 1
    rows = {"x": [1, 2, 3, 5, 7, 10], "y": [100, 150, 160, 190, 210, 220]}
    assert not saddlescope.critical_points(Scene(data=rows, model="a*(1-exp(-b*x))", view=(-3, 3, -3, 3))).curves
    assert all(point.x > 0.5 for point in search("csc(t)*(1-cos(2*pi*cos(t)))", (0, 3.14159)).points)
    schaffer = next(case for case in PROBLEMS["lowest"] if "F6" in case["name"])
    assert [point.place for point in search(schaffer["f"], schaffer["view"]).points] == [(0, 0)]
    for f in ("x^(2/3)+y^(2/3)", "x^20+y^2"):
        assert [(point.place, point.kind) for point in search(f).points] == [((0, 0), "minimum")]
    assert np.isnan([point.eigenvalues for point in search("2.5sin(x)+|y|^1.5+0.1x^2-log(2+y^2)").points]).all()
    assert np.isnan(saddlescope.probe(Scene(f="sqrt(x^2+y^2)^2"), at=(0, 0)).hessian).all()
    assert saddlescope.probe(Scene(f="|x|^3+y^2"), at=(0, 0)).eigenvalues.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("f", "at", "shape", "critical"),
    [
        ("(1-xy)^2", (3, 1 / 3), "trough", ("minimum", "nearby", True)),
        ("x^2-y^4", (0, 0), "trough", ("saddle", "nearby", False)),
        ("|x|+|y|", (0, 0), None, ("minimum", "kink", False)),
        ("|x-y|", (1, 1), None, ("minimum", "kink", True)),
        ("|x|+y", (0, 1), None, None),
        ("x^2+y^2", (1e-9, 0), "convex", ("minimum", "hessian", False)),
        ("x^2-y^2", (1, 0), "saddle", None),
    ],
)
def test_the_inspector_knows_what_is_there(f, at, shape, critical):
    shown = shown_probe(Scene(f=f, view=(-4, 4, -4, 4)), at=at)
    assert shown.shape == shape
    assert (shown.critical and tuple(vars(shown.critical).values())) == critical


def test_the_inspector_shows_rounding_noise_as_zero():
    probe = shown_probe(Scene(f="sin(x)+y^2/3"), at=(np.pi, 0.3)).probe
    assert (probe.hessian[0, 0], probe.eigenvalues[0]) == (0, 0)
    assert probe.gradient.tolist() == pytest.approx([-1, 0.2])
