import math
import random
from xml.etree import ElementTree

import mpmath
import numpy as np
import pytest
import sympy

from helpers import X, Y, random_formula, reference
from saddlescope import InputError, Scene, probe
from saddlescope.formula.reader import read_formula
from saddlescope.formula.typeset import typeset

x, y = 0.7, -1.3
SPELLINGS = {
    "x[0]**2 - x[1]": x * x - y, "cos2x + log2x": math.cos(2 * x) + math.log2(x),
    "2x + 3y": 2 * x + 3 * y, "xy": x * y, "x y": x * y, "3(x+1)(y-1)": 3 * (x + 1) * (y - 1), "x(y+1)": x * (y + 1),
    "2pi x": 2 * math.pi * x, "x^2y": x * x * y, "x**2": x * x, "x²y⁻¹": x * x / y, "X^2 + Y^2": x * x + y * y,
    "e^(-x^2)": math.exp(-x * x), "2^-x": 2**-x, "1e-3x": x / 1000, ".5x": x / 2, "-x^2": -x * x, "2^3^2": 512,
    "1/2x": x / 2, "（x－1）^2＋y^2": (x - 1) ** 2 + y * y, "x − y": x - y, "2×x·y": 2 * x * y, "πx": math.pi * x,
    "√(x)y": math.sqrt(x) * y, "x……2": x * x, "f(x,y) = x - y": x - y, "z = xy": x * y, "L(w,b) = w - 2b": x - 2 * y,
    "L(b,w) = wb - w": x * y - y, "np.sin(x) + torch.exp(y) + math.pi": math.sin(x) + math.exp(y) + math.pi,
    "Sin(x)": math.sin(x), "ln(x) + log(x)": 2 * math.log(x), "|x||y| + ||y|-2|": x * -y + 2 + y,
    "sin^2(x)": math.sin(x) ** 2, "sin 2x cos y": math.sin(2 * x) * math.cos(y), "sin^-1(x)": math.asin(x),
    "sinx + xe^y": math.sin(x) + x * math.exp(y), "(1 - w1w2)^2": (1 - x * y) ** 2, "θ₁ - 2θ₂": x - 2 * y,
    r"\frac{x^{2}}{2} \cdot \left(y+1\right)": x * x / 2 * (y + 1), "max(x, y, 1)": 1, "x\u200b + y\n": x + y,
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), SPELLINGS.items())
def test_a_formula_means_what_people_mean(text, value):
    assert probe(Scene(f=text, runs=[]), at=(x, y)).loss == pytest.approx(value, rel=1e-14)


DRESSED = {
    "lambda x, y: x - 2*y": x - 2 * y, "f = lambda p: p[0] - 2*p[1]": x - 2 * y, "lambda b, a: b - 2*a": x - 2 * y,
    'def f(x: float, y: float) -> float:\n    """A plane."""\n    return x - 2*y  # tilted': x - 2 * y,
    "function z = f(x, y)\n  z = x - ...\n 2.*y; % a plane\nend": x - 2 * y, "f = @(x) x(:,1) - 2*x(:,2);": x - 2 * y,
    "const f = (x, y) => x - 2*y;": x - 2 * y, "function f(x, y) { return x - 2*y; }": x - 2 * y,
    "f <- function(x, y) x - 2*y": x - 2 * y, "f[x_, y_] := Sin[x] - 2 y": math.sin(x) - 2 * y,
    r"$$\min_{x} f(\mathbf{x}) = x_1 - 2x_2,$$": x - 2 * y, "z = f(x, y) = x - 2y.": x - 2 * y,
    r"\begin{equation} J(\theta_0, \theta_1) &= \theta_0 - 2\theta_1 \label{eq:j} \end{equation}": x - 2 * y,
    r"\[ \operatorname{sgn}(y)\,\bigl(x+1\bigr) \]": -x - 1,
    r"\frac x2 + \dfrac{y}3 + \frac1x": x / 2 + y / 3 + 1 / x,
    r"\left\{x + \exp\left[-y\right]\right\}": x + math.exp(-y),
    r"\sqrt[3]{y} + \sqrt[4]{x}": x**0.25 - (-y) ** (1 / 3),
    "x(2) + y": 2 * x + y, "X[:, 0] - X[:, 1]": x - y, "(y > 0)*y + (x >= 0)*x": x, "where(y > 0, log(y), x)": x,
    "y^(2/3) + y^(1/3) + y^(-3/5) + x": (-y) ** (2 / 3) - (-y) ** (1 / 3) - (-y) ** -0.6 + x,
    "atan2(y, -x) + atan2(-y, -x)/2": math.atan2(y, -x) / 2, "np.clip(y, -1, 1) + sech(x)": 1 / math.cosh(x) - 1,
    "asinh(y) + atanh(x) + acosh(-y)": math.asinh(y) + math.atanh(x) + math.acosh(-y),
    "erf(x) + expm1(y) + nthroot(y, 3)": math.erf(x) + math.expm1(y) - (-y) ** (1 / 3),
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), DRESSED.items())
def test_code_and_latex_are_read_as_the_formula_in_them(text, value):
    assert probe(Scene(f=text, runs=[]), at=(x, y)).loss == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize("case", reference("pasted.json"), ids=lambda case: case["f"][:30])
def test_pasted_formulas(case):
    assert probe(Scene(f=case["f"], runs=[]), at=(0.7, 1.3)).loss == pytest.approx(case["value"], rel=1e-8)


def test_only_the_branch_that_is_taken_has_a_slope_and_a_domain():
    scene = Scene(f="where(x > 0, x*log(x), x^2) + y^0.5", runs=[])
    assert probe(scene, at=(-2, 1)).gradient.tolist() == [-4, 0.5]
    assert probe(scene, at=(1, 1)).gradient.tolist() == [1, 0.5]
    assert np.isnan(probe(scene, at=(1, -1)).loss)


@pytest.mark.parametrize(
    ("text", "position", "words"),
    [
        ("sni(x)", 0, "sin"),
        ("eˣ + y", 1, "ˣ"),
        ("tanh^-1(x)", 0, "inverse"),
        (r"\sum_{i=1}^{2} x_i^2", 0, "“\\sum”"),
        ("np.sum(x**2)", 3, "“sum”"),
        (r"x + \lfloor y \rfloor", 4, "lfloor"),
        ("x % 2 + y", 2, "“%”"),
        ("x log(x) + y^2, x > 0", 16, "“x > 0” is a condition"),
        (r"x^2 + y^2 \text{ for } -5 \le x \le 5", 18, "is a condition"),
        ("x^2 + y^2 (x > 0)", 10, "is a condition"),
        ("a = x^2; b = y^2", 9, "several statements"),
        ("x2+y2", 0, "x^2"),
        ("x3 + y3 - 3", 0, "x^3"),
        ("x^2 +", 5, "missing"),
        ("(x+y", 0, "closed"),
        ("x+y)", 3, "partner"),
        ("2 3", 2, "operator"),
        ('__import__("os")', 0, "_"),
        ("x + ax^2", 4, "a*x"),
        ("ax^2 + by^2", 0, "a*x"),
        ("y + x2", 4, "x^2"),
        ("x + max(y)", 4, "must be 2"),
        ("himelblau", 0, "himmelblau"),
        ("x + k", 4, "“k”"),
        ("x < y", 2, "<"),
        ("9^9^9^9 + x", None, "finite"),
        ("x/0", None, "zero"),
        ("-" * 3000 + "x", 0, "100"),
        ("(" * 101 + "x" + ")" * 101, 100, "100"),
    ],
)
def test_a_mistake_is_named_at_its_place(text, position, words):
    with pytest.raises(ValueError, match="1 validation error") as failure:
        Scene(f=text)
    error = failure.value.errors()[0]["ctx"]["error"]
    assert isinstance(error, InputError)
    assert (error.field, error.position) == ("f", position)
    assert words in str(error)


@pytest.mark.parametrize(
    ("scene", "axes"),
    [
        ({"f": "y^2"}, "x y"),
        ({"f": "b^2 + w"}, "w b"),
        ({"f": "w10 + w2"}, "w2 w10"),
        ({"f": "q + p"}, "p q"),
        ({"f": "w^2"}, "w"),
        ({"f": "y^2", "start": [1]}, "y"),
        ({"f": "a*w1 + w2", "constants": {"a": 1}}, "w1 w2"),
        ({"f": "bowl", "constants": {"y": 1}}, "x"),
        ({"data": {"set": "houses"}, "model": "b + wx"}, "w b"),
    ],
)
def test_default_axes(scene, axes):
    assert Scene(**scene).axes == tuple(axes.split())


@pytest.mark.parametrize("seed", range(25))
def test_derivatives_match_sympy(seed):
    generator = random.Random(seed)
    text, expression = random_formula(generator)
    at = generator.uniform(-2, 2), generator.uniform(-2, 2)
    exact = [expression, *(expression.diff(*by) for by in ([X], [Y], [X, X], [X, Y], [Y, X], [Y, Y]))]
    with mpmath.workdps(40):
        wanted = [float(value) for value in sympy.lambdify((X, Y), exact, "mpmath")(*map(mpmath.mpf, at))]
    found = probe(Scene(f=text, runs=[]), at=at)
    np.testing.assert_allclose([found.loss, *found.gradient, *found.hessian.flat], wanted, rtol=1e-10, atol=1e-13)
    np.testing.assert_allclose(found.eigenvalues, np.linalg.eigvalsh(found.hessian), rtol=1e-9, atol=1e-13)
    np.testing.assert_allclose(
        found.eigenvectors @ found.hessian, found.eigenvalues[:, None] * found.eigenvectors, atol=1e-11
    )


def test_conventions_at_kinks_and_zero_bases():
    def at(f, point, **more):
        return probe(Scene(f=f, runs=[], **more), at=point)

    assert at("abs(x) + relu(y)", (0, 0)).gradient.tolist() == [0, 0]
    assert at("sqrt(x^2 + y^2)", (0, 0)).gradient.tolist() == [0, 0]
    assert at("x^a", (-1, 0), constants={"a": 2}).gradient[0] == -2
    assert at("x^a", (0, 0), constants={"a": 2}).hessian[0, 0] == 2
    assert at("1/(1 + exp(-x))", (-800, 0)).gradient[0] == 0


@pytest.mark.parametrize("f", ["y^2 - log(x - 1) - x", "0*log(x - 1)", "x/x", "exp(-1/x^2)", "sqrt(x - 1)^0"])
def test_the_domain_is_that_of_the_formula_as_typed(f):
    found = probe(Scene(f=f, runs=[]), at=(0, 0))
    assert np.isnan([found.loss, *found.gradient]).all()


def test_typesetting_shows_the_reading():
    def shown(text):
        return ElementTree.fromstring(f"<p>{typeset(read_formula(text).typed)}</p>")

    assert "".join(shown("1/2x").find(".//mfrac").itertext()) == "12"
    assert "".join(shown("x - (y - 1)").itertext()) == "x−(y−1)"
    assert "".join(shown("(-x)^2*3").itertext()) == "(−x)2·3"


def test_greek_names_work_as_keys():
    scene = Scene(f="α*θ₁ + θ₂", axes=["θ2", "θ1"], constants={"α": 2}, runs=[{"rule": "θ -= η*g", "params": {"η": 1}}])
    assert probe(scene, at=(0, 0)).gradient.tolist() == [1, 2]
