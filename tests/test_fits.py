"""The best fit of models that come with no view and no start."""

import html
import re

import numpy as np
import pytest
from scipy import optimize, special

import saddlescope
from helpers import reference
from saddlescope import InputError, Scene
from saddlescope.api import data
from saddlescope.api.advice import advice
from saddlescope.api.describe import describe
from saddlescope.api.fits import shown_fit
from saddlescope.scene import Spec, read
from saddlescope.surfaces.surface import within

STEPS = np.arange(10.0)
WARMING = [20, 20.4, 20.5, 20.9, 21.3, 21.4, 21.8, 22, 22.4, 22.6]
CLASSES = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [0, 0, 1, 0, 0, 1, 1, 1]}
SATURATING = {"x": [0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2], "y": [21, 37, 61, 88, 117, 136, 151]}


def assert_is_the_answer(scene, wanted, rel=1e-6):
    fit = saddlescope.best_fit(scene)
    assert (fit.outcome, list(fit.parameters.values())) == ("found", pytest.approx(wanted, rel=rel, abs=0))
    assert within(scene.view, np.array(wanted), -0.05)
    lowest = saddlescope.critical_points(scene).points[0]
    assert (lowest.kind, lowest.place) == ("minimum", pytest.approx(wanted, rel=rel, abs=0))


@pytest.mark.parametrize("case", reference("own_problems.json")["fits"], ids=lambda case: case["name"])
def test_reference_fits(case):
    assert_is_the_answer(Scene(**case["scene"]), case["best"])


# A model, the same in numpy, the range of x, and parameters in the order of the axes.
MODELS = [
    ("b1*(1-exp(-b2*x))", lambda x, a, b: a * (1 - np.exp(-b * x)), (70, 800), (240, 5.5e-4)),
    ("b1*(1-(1+b2*x/2)**(-2))", lambda x, a, b: a * (1 - (1 + b * x / 2) ** -2), (70, 800), (340, 4e-4)),
    ("b1*b2*x/(1+b2*x)", lambda x, a, b: a * b * x / (1 + b * x), (70, 800), (440, 3e-4)),
    ("a*x^b", lambda x, a, b: a * x**b, (1e3, 1e6), (3e-7, 1.5)),
    ("Bmax*x/(Kd+x)", lambda x, a, b: a * x / (b + x), (1e-10, 2e-8), (1200, 3e-9)),
    ("A*exp(-E/x)", lambda x, a, b: a * np.exp(-b / x), (300, 400), (1e13, 1.1e4)),
    ("a*exp(b*x)", lambda x, a, b: a * np.exp(b * x), (1990, 2020), (1e-24, 0.03)),
    ("1/(1+exp(-k*(x-x0)))", lambda x, a, b: special.expit(a * (x - b)), (1990, 2020), (0.4, 2007)),
    ("tanh(w*x+b)", lambda x, a, b: np.tanh(a * x + b), (1990, 2020), (0.2, -401)),
    ("exp(-(x-m)^2/s)", lambda x, a, b: np.exp(-((x - a) ** 2) / b), (500, 510), (507, 0.8)),
    ("1/(1+((x-c)/g)^2)", lambda x, a, b: 1 / (1 + ((x - a) / b) ** 2), (400, 700), (589, 9)),
    ("a*log(x-b)", lambda x, a, b: a * np.log(x - b), (100, 110), (4, 99.5)),
    ("a*sin(w*x)", lambda x, a, b: a * np.sin(b * x), (0, 10), (3, 7.3)),
    ("sin(w*x+p)", lambda x, a, b: np.sin(b * x + a), (0, 10), (2, 4.1)),
    ("exp(-k*x)", lambda x, a: np.exp(-a * x), (0, 1e7), (4e-7,)),
]


@pytest.mark.parametrize("rows", [40, 3_000])
@pytest.mark.parametrize(("model", "curve", "span", "truth"), MODELS, ids=[case[0] for case in MODELS])
def test_the_fit_is_the_one_that_scipy_finds_from_the_truth(model, curve, span, truth, rows):
    random = np.random.RandomState(rows)
    x = random.uniform(*span, rows)
    y = curve(x, *truth) + 0.01 * np.ptp(curve(x, *truth)) * random.randn(rows)
    with np.errstate(all="ignore"):
        ratios = optimize.least_squares(
            lambda ratio: (curve(x, *ratio * truth) - y) / np.ptp(y),
            np.ones(len(truth)),
            method="lm",
            xtol=1e-15,
            ftol=1e-15,
        ).x
    scene = Scene(data={"x": x, "y": y}, model=model, runs=[])
    fit = saddlescope.best_fit(scene)
    assert list(fit.parameters.values()) == pytest.approx(ratios * truth, rel=1e-4, abs=0)
    assert fit.loss <= np.mean((curve(x, *ratios * truth) - y) ** 2) * (1 + 1e-9)
    assert within(scene.view, ratios * truth, -0.05)
    assert np.all(saddlescope.probe(scene, at=scene.start).gradient != 0)


@pytest.mark.parametrize(("first", "gap"), [(2010, 1), (20240101, 1), (1.7e9, 60), (1.7e9, 1), (1.7e12, 1000)])
def test_years_dates_and_timestamps_are_ordinary(first, gap):
    slope, level = np.polyfit(STEPS, WARMING, 1)
    scene = Scene(data={"x": first + gap * STEPS, "y": WARMING})
    assert_is_the_answer(scene, (slope / gap, level - slope * first / gap))
    fit, (point,) = saddlescope.best_fit(scene), saddlescope.critical_points(scene).points
    assert [point.loss, fit.loss] == pytest.approx([np.mean((slope * STEPS + level - WARMING) ** 2)] * 2, rel=1e-4)
    # The Hessian is 2[[mean of x², mean of x], [mean of x, 1]], whose determinant is 4 times the variance of x.
    assert np.prod(point.eigenvalues) == pytest.approx(4 * gap**2 * STEPS.var(), rel=1e-5)
    assert {path.verdict for path in saddlescope.paths(scene)} <= {"moving", "oscillating"}


def test_a_verdict_gives_a_place_that_is_the_same_line():
    x, y = 2010 + STEPS, 6.3 * STEPS + WARMING
    (path,) = saddlescope.paths(Scene(data={"x": x, "y": y}, runs=[{"optimizer": "newton"}]))
    w, b = (float(text) for text in re.search(r"\((.*), (.*)\)", path.reason.replace("−", "-")).groups())
    assert w * x + b == pytest.approx(np.polyval(np.polyfit(x, y, 1), x), abs=0.02)


def test_a_run_that_has_come_far_down_is_on_no_plateau():
    x = np.linspace(80, 760, 14)
    rows = {"x": x, "y": 437 * 3e-4 * x / (1 + 3e-4 * x)}
    runs = [{"optimizer": "momentum", "params": {"lr": lr}} for lr in (1e-12, 2e-12, 5e-12, 1e-11)]
    scene = Scene(data=rows, model="b1*b2*x/(1+b2*x)", start=(90, 0.00064), runs=runs)
    assert {path.verdict for path in saddlescope.paths(scene)} == {"moving"}


@pytest.mark.parametrize("rows", [61, 301, 2_000])
@pytest.mark.parametrize("centre", [450, 520, 656])
def test_a_narrow_peak_is_found_with_a_positive_width(centre, rows):
    x = np.linspace(400, 700, rows)
    y = np.exp(-((x - centre) ** 2) / 32) + 0.01 * np.random.RandomState(rows).randn(rows)
    fit = saddlescope.best_fit(Scene(data={"x": x, "y": y}, model="exp(-(x-c)^2/(2g^2))", runs=[]))
    assert fit.parameters == {"c": pytest.approx(centre, abs=0.3), "g": pytest.approx(4, abs=0.3)}


def test_a_crease_that_still_falls_is_no_minimum():
    rows = {"x": [1, 2, 3, 4, 5, 6], "y": [3.2, 4.9, 6.8, 9.3, 15.2, 22.3]}
    (point,) = saddlescope.critical_points(Scene(data=rows, model="a*exp(b*x)", loss="mae")).points
    assert point.place == pytest.approx((2.170, 0.388), abs=1e-3)


def test_a_row_without_a_value_is_named():
    with pytest.raises(InputError, match="row 1, where x is 0"):
        saddlescope.best_fit(Scene(data={"x": [0, 1, 3], "y": [0, 11, 30]}, model="100/(1+(K/x)^n)"))
    with pytest.raises(InputError, match="Turn Standardise off"):
        saddlescope.best_fit(Scene(data=SATURATING | {"standardize": True}, model="a*log(x)+b"))
    shown = [shown_fit(Scene(data=SATURATING | {"standardize": True}, model=each)) for each in ("a*x/(b+x)", "a*x+b")]
    assert [each.changed_model for each in shown] == [True, False]


def test_of_equal_fits_the_plain_one_is_given():
    savings = {"x": range(11), "y": [1001, 1050, 1112, 1163, 1214, 1288, 1367, 1431, 1480, 1547, 1637]}
    fit = saddlescope.best_fit(Scene(data=savings, model="P*(1+r/12)^(12*x)", loss="mae"))
    assert fit.parameters["r"] == pytest.approx(0.048937, rel=1e-4)
    months = {"x": range(12), "y": [1.6, -3.2, -4.9, -2.1, 2.5, 4.9, 2.7, -2.1, -4.8, -3.3, 1.1, 4.5]}
    for model in ("a*sin(x+p)", "a*cos(2*pi*(x-p)/6)"):
        assert abs(saddlescope.best_fit(Scene(data=months, model=model, loss="mae")).parameters["p"]) < 4


def test_rare_events():
    random = np.random.RandomState(0)
    x = random.uniform(0, 2500, 20_000)
    y = random.rand(len(x)) < special.expit(0.006 * x - 18)
    z = (x - 2000) / 500
    w, b = optimize.root(
        lambda p: [(special.expit(p[0] * z + p[1]) - y) @ each for each in (z, z**0)], [3, -6], tol=1e-13
    ).x
    assert y.mean() < 0.01
    assert_is_the_answer(Scene(data={"x": x, "y": 1.0 * y}, loss="cross_entropy"), (w / 500, b - 4 * w))


@pytest.mark.parametrize(
    "model",
    [
        "sigmoid(w*x+b)",
        "1/(1+exp(-(w*x+b)))",
        "1/(exp(-w*x-b)+1)",
        r"\frac{e^{b+wx}}{1+e^{wx+b}}",
        "(1+e^-(wx+b))^-1",
        "1-1/(1+exp(w*x+b))",
        "0.5+0.5*tanh((w*x+b)/2)",
        "exp(w*x)/(exp(-b)+exp(w*x))",
        "exp(-softplus(-w*x-b))",
        "P(y=1|x) = 1/(1+exp(-(w*x+b)))",
        "log(p/(1-p)) = w*x+b",
    ],
)
def test_a_sigmoid_is_a_probability_however_it_is_spelled(model):
    scene, logits = (Scene(data=CLASSES, loss="cross_entropy", model=each) for each in (model, "w*x+b"))
    for place in ((0.3, -1), (-900, 50)):
        assert saddlescope.probe(scene, at=place).loss == pytest.approx(saddlescope.probe(logits, at=place).loss)
    assert list(saddlescope.best_fit(scene).parameters.values()) == pytest.approx([0.82687612, -3.72094255])
    assert data.fit(scene, points=[(0.3, -1)], x=[2]).curves[0, 0] == pytest.approx(special.expit(-0.4))


def test_any_model_from_0_to_1_is_a_probability_and_others_are_logits():
    x, y = (np.array(column) for column in CLASSES.values())
    for model, p in [
        ("(1+erf((w*x+b)/sqrt(2)))/2", special.ndtr(0.3 * x - 1)),
        ("3*sigmoid(w*x+b)", special.expit(3 * special.expit(0.3 * x - 1))),
        ("tanh(w*x+b)", special.expit(np.tanh(0.3 * x - 1))),
    ]:
        found = saddlescope.probe(Scene(data=CLASSES, loss="cross_entropy", model=model), at=(0.3, -1)).loss
        assert found == pytest.approx(-np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)))


@pytest.mark.parametrize(
    ("x", "y", "scene", "outcome"),
    [
        ([1, 2, 3, 4], [0, 0, 1, 1], {"loss": "cross_entropy"}, "separable"),
        ([1, 2, 2, 3], [1, 1, 0, 0], {"loss": "cross_entropy"}, "separable"),
        ([1, 2, 3], [0, 0, 0], {"loss": "cross_entropy"}, "separable"),
        ([1, 2, 3, 4], [0, 0, 1, 1], {"loss": "cross_entropy", "model": "sigmoid(k*(x-m))"}, "separable"),
        ([1, 2.000001, 2, 3], [0, 0, 1, 1], {"loss": "cross_entropy"}, "found"),
        ([1, 2, 3, 4], [0, 0, 1, 1], {"loss": "cross_entropy", "model": "w*x"}, "found"),
        ([1, 2, 3], [2, 4, 7], {"model": "w2*w1*x"}, "many"),
        ([3, 3, 3], [2, 4, 7], {}, "many"),
        ([1, 2, 3, 4], [1, 2, 3, 4], {"model": "b", "loss": "mae"}, "many"),
        ([1, 1, 2, 2], [0, 10, 0, 10], {"loss": "mae"}, "many"),
        ([0, 0, 1, 1], [0, 10, 0, 10], {"loss": "huber"}, "many"),
        ([1, 2, 3, 4, 5], [-1, -3, -2, -5, -7], {"model": "a^2*x+b^2"}, "found"),
        ([1, 2, 3, 4], [2, 4, 6, 8], {"model": "a*(1-exp(-b*x))"}, "unreached"),
        ([1, 2, 3, 4], [5, 5, 5, 5], {"model": "a*(1-exp(-b*x))"}, "unreached"),
        ([1, 2, 3, 4], [2, 4, 6, 8], {"model": "Vmax*x/(Km+x)"}, "unreached"),
        (2010 + STEPS, 100 * 0.5**STEPS, {"model": "a*exp(-b*x)"}, "overflow"),
    ],
)
def test_where_no_fit_is_best_that_is_said(x, y, scene, outcome):
    assert saddlescope.best_fit(Scene(data={"x": x, "y": y}, **scene)).outcome == outcome


@pytest.mark.parametrize(
    ("model", "axes", "value"),
    [
        ("Vmax*x/(Km+x)", ("Vmax", "Km"), 5 / 4),
        ("v = V_max x/(K_m+x)", ("V_max", "K_m"), 5 / 4),
        (r"\frac{V_{\max} x}{K_m + x}", ("V_max", "K_m"), 5 / 4),
        ("Bmax*x/(Kd+x)", ("Bmax", "Kd"), 5 / 4),
        ("vmax*x/(km+x)", ("km", "vmax"), 15 / 7),
        ("Emax*x/(EC50+x)", ("Emax", "EC50"), 5 / 4),
        ("Vmax*S/(Km+S)", ("Vmax", "Km"), 5 / 4),
        ("N(t) = N0 e^(-k t)", ("N0", "k"), 2 * np.exp(-15)),
        ("ŷ = b0 + b1x", ("b0", "b1"), 17),
        ("ŷ = β₀ + β₁x", ("beta0", "beta1"), 17),
        (r"\hat{y}_i = \beta_0 + \beta_1 x_i", ("beta_0", "beta_1"), 17),
        (r"h_\theta(x) = \theta_0 + \theta_1 x", ("theta_0", "theta_1"), 17),
        (r"$h_{\theta}(x^{(i)}) = \theta_0 + \theta_1x^{(i)}$", ("theta_0", "theta_1"), 17),
        ("E[Y|X] = B0 + B1*X", ("B0", "B1"), 17),
        (r"\hat{y}=\hat{b}x+\hat{a}", ("a", "b"), 17),
        ("V_{max}x/(K_m+x)", ("V_max", "K_m"), 5 / 4),
        ("v (m/s) = a + b*x  # a = offset", ("a", "b"), 17),
        ("a + b*x = y", ("a", "b"), 17),
        ("σ(wx+b)", ("w", "b"), special.expit(13)),
        ("W*X+B", ("W", "B"), 13),
        ("cost*x+tax", ("cost", "tax"), 13),
        ("a*x+eps", ("a", "eps"), 13),
        (r"y = \beta_{ 0 } + \beta_{ 1 } x", ("beta_0", "beta_1"), 17),
        (r"\hat{\beta}_0 + \hat{\beta}_1 x", ("beta_0", "beta_1"), 17),
        (r"\frac{V_\text{max} x}{K_\text{m} + x}", ("V_max", "K_m"), 5 / 4),
        ("f_{w,b}(x) = wx + b", ("w", "b"), 13),
        ("y' = a + bx", ("a", "b"), 17),
        ("y-hat = a + b\u0302x", ("a", "b"), 17),
        (r"\mu_{y|x} &= a + bx", ("a", "b"), 17),
        ("[P] = ae^-bx", ("a", "b"), 2 * np.exp(-15)),
        ("y ~ a + bx", ("a", "b"), 17),
        ("y = mx + c", ("c", "m"), 17),
        ("y = ab^x", ("a", "b"), 486),
        ("y = Ae^{kx}", ("A", "k"), 2 * np.exp(15)),
        ("aexp(bx)", ("a", "b"), 2 * np.exp(15)),
        ("A*sin(a*x)", ("A", "a"), 2 * np.sin(15)),
        ("w2w1x", ("w1", "w2"), 30),
        ("slope*x + intercept", ("intercept", "slope"), 17),
        ("def f(x, a, b): return a + b*x", ("a", "b"), 17),
        ("f = lambda x, a, b: a + b*x", ("a", "b"), 17),
        ("a + b*x + exp(1)", ("a", "b"), 17 + np.e),
    ],
)
def test_models_as_people_write_them(model, axes, value):
    scene = Scene(data=SATURATING | {"names": ["S (mM)", "rate"]}, model=model, view=(1, 4, 1, 4), runs=[])
    assert (scene.axes, scene.constants) == (axes, {})
    assert data.fit(scene, points=[(2, 3)], x=[5]).curves[0, 0] == pytest.approx(value)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("y = B0 + B1*x + e", "error term"),
        (r"y_i = \beta_0 + \beta_1 x_i + \varepsilon_i", "error term"),
        ("y = a + bx + ε", "error term"),
        ("log(y) = a + b*x", "function of y"),
        ("lny = a + b*x", "function of y"),
        ("y - b = a*x", "function of y"),
        ("e^y = a + b*x", "function of y"),
        ("y = b*x + ε", "error term"),
        ("a x + b + e_t", "error term"),
        ("y = a + bx + u", "error term"),
        ("a*z+b where z = x^2", "z = x"),
        ("y = Pe^{rt}", "has no x"),
        ("y = 2x + 1", "no parameter"),
        ("1/y = a + b/x", "function of y"),
        ("Vmax*S/(Km+S)", "has no x"),
    ],
)
def test_a_doubtful_model_is_questioned(model, words):
    with pytest.raises(InputError, match=words) as caught:
        describe(read(Spec, {"data": SATURATING, "model": model}))
    assert caught.value.field == "model"


@pytest.mark.parametrize(("model", "offset"), [("w*x+b+e", np.e), ("log(y)=w*x+b", 0)])
def test_a_stored_model_still_means_what_it_did(model, offset):
    from_link = saddlescope.from_link(f"?v=1&x=1,2&y=0,0&axes=w,b&model={model.replace('+', '%2B')}")
    from_file = Scene(v=1, data={"x": [1, 2], "y": [0, 0]}, axes=("w", "b"), model=model)
    for scene in (from_link, from_file):
        assert saddlescope.probe(scene, at=(0, 1)).loss == pytest.approx((1 + offset) ** 2)
        assert describe(read(Spec, scene.model_dump(exclude={"v"}))).text == scene.model


def equations(scene):
    return [html.unescape(re.sub("<[^>]*>", "", markup)).replace("−", "-") for markup in shown_fit(scene).equations]


@pytest.mark.parametrize("first", [0, 2010, 1.7e9])
def test_the_equation_reproduces_the_drawn_curve(first):
    scene = Scene(data={"x": first + STEPS, "y": WARMING, "names": ["<b>time", "heat"]})
    (text,), shown = equations(scene), shown_fit(scene)
    w, b = map(float, re.fullmatch(r"heat=([\d.]+)·“<b>time”([-+][\d.]+)", text).groups())
    assert w * shown.x + b == pytest.approx(shown.curve, abs=1e-3)
    assert "<b>" not in shown.equations[0]


def test_with_standardised_x_both_forms_are_given():
    scene = Scene(data={"x": [2010, 2012, 2014, 2016], "y": [3, 7, 11, 15], "standardize": True})
    assert equations(scene) == ["y=4.47214z+9", "z=x-20132.23607", "y=2x-4017"]


@pytest.mark.parametrize(
    ("scene", "cure"),
    [
        ({"data": {"x": 2010 + STEPS, "y": WARMING}}, "standardize"),
        ({"data": {"x": 2010 + STEPS, "y": WARMING}, "loss": "mae"}, "standardize"),
        ({"data": SATURATING, "model": "Vmax*x/(Km+x)"}, "run"),
        ({"data": {"set": "outliers"}, "runs": [{"optimizer": "gd", "params": {"lr": 1e-7}}]}, "reframe"),
        ({"data": {"set": "outliers"}, "steps": 2}, "steps"),
    ],
)
def test_when_no_run_gets_there_the_cure_does(scene, cure):
    before = Scene(**scene)
    given = advice(before)
    assert "condition number" in str(given.reason) and given.cure.kind == cure
    changes = {
        "standardize": {"data": scene["data"] | {"standardize": True}},
        "run": {"runs": [given.cure.run]},
        "reframe": {"runs": [{"optimizer": "gd"}]},
        "steps": {"steps": given.cure.steps},
    }
    after = Scene(**scene | changes[cure])
    assert min(path.loss.min() for path in saddlescope.paths(after)) < 1.03 * saddlescope.best_fit(before).loss
    assert advice(after).reason is None
