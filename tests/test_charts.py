"""The convergence chart, its observed rates, and the gradient flow."""

from urllib.parse import quote

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import rosen_hess

import saddlescope
from saddlescope import from_link
from saddlescope.analysis.rates import observed_rate
from saddlescope.api.shown.maps import shown_fields
from saddlescope.api.shown.runs import shown_paths

K = np.arange(200)


def chart_of(f, query):
    scene = from_link(f"?f={quote(f)}&{query}")
    return shown_paths(scene).charts[0], saddlescope.paths(scene)


@pytest.mark.parametrize("offset", [0, 5, -1e3])
def test_the_loss_above_the_minimum_is_the_same_whatever_is_added(offset):
    chart, _ = chart_of(f"(x - 1)^2 + 2y^2 + ({offset})", "start=3,0&run=gd:lr=0.1&steps=200&chart=gap")
    (line,) = chart.lines
    np.testing.assert_allclose(line.y[:40], 4 * 0.64 ** K[:40], rtol=1e-4)
    assert chart.y.log and line.note == "to (1, 0) · linear, ×0.64 a step" and line.y.min() >= 0


@pytest.mark.parametrize(
    ("f", "query", "rate"),
    [
        ("(x^2 + 10y^2)/2", "start=10,1&run=gd_exact&chart=distance", "linear, ×0.818 a step"),
        ("(x^2 + 10y^2)/2", "start=10,1&run=cg&chart=distance", "exact at step 2"),
        ("(x^2 + 10y^2)/2 + 5", "start=10,1&run=newton&chart=gap", "exact at step 1"),
        ("(x^2 + 10y^2)/2", "start=10,1&run=momentum:lr=0.1,beta=0.81&chart=distance", "linear, ×0.9 a step"),
        ("(x^2 + 10y^2)/2", "start=10,1&run=gd:lr=0.001&steps=100000&chart=grad_norm", "linear, ×0.999 a step"),
        ("exp(x) - x + cosh(y) + xy/3", "start=1,1&run=newton&chart=grad_norm", "quadratic"),
        ("rosenbrock", "start=-1.2,1&run=trust_region&chart=distance", "quadratic"),
        ("rosenbrock", "start=-1.2,1&run=bfgs&chart=distance", "superlinear"),
        ("x^4 + y^4", "start=1,1&run=newton&steps=40&chart=grad_norm", "linear, ×0.296 a step"),
        ("x^4 + y^4", "start=1,1&run=gd:lr=0.1&steps=5000&chart=gap", "sublinear, like 1/k^2"),
        ("bowl", "run=gd:lr=0.1&noise1=1&steps=500&chart=distance", "to (0, 0)"),
        ("bowl", "run=gd:lr=1.1&steps=100&chart=distance", "to (0, 0)"),
    ],
)
def test_the_observed_rate_is_the_textbooks(f, query, rate):
    assert chart_of(f, query)[0].lines[0].note.endswith(rate)


@pytest.mark.parametrize("seed", range(20))
def test_noise_and_plateaus_have_no_rate(seed):
    generator = np.random.default_rng(seed)
    for errors in (generator.exponential(size=200), 1e-3 + 0.7**K, np.ones(200)):
        assert observed_rate(K, errors, 0.0) is None


def test_against_evaluations_a_line_search_is_not_free():
    runs = "run=gd_armijo&run=sam:lr=0.001&run=recorded&x3=0,1&y3=0,1"
    chart, (searching, sam, _) = chart_of("rosenbrock", f"{runs}&steps=5000&against=evaluations")
    assert [line.x[-1] for line in chart.lines] == [searching.evaluations.total, sam.evaluations.total]
    assert chart.x.high > 5 * 5000 and "recorded" in str(chart.missing)


def test_the_largest_eigenvalue_beside_two_over_the_rate():
    chart, (path,) = chart_of("rosenbrock", f"run=gd:lr=0.001&schedule1={quote('1/t')}&steps=50&chart=sharpness")
    sharpness, limit = chart.lines
    np.testing.assert_allclose(sharpness.y, [np.linalg.eigvalsh(rosen_hess(p))[-1] for p in np.c_[path.x, path.y]])
    np.testing.assert_allclose(limit.y, 2000 * K[1:51])


def test_the_learning_rate_of_a_line_search_is_the_one_that_it_chose():
    chart, _ = chart_of("(x^2 + 10y^2)/2", "start=10,1&run=gd_exact&run=nelder_mead&steps=20&chart=rate")
    (line,) = chart.lines
    np.testing.assert_allclose(line.y, np.full(20, 2 / 11))
    assert chart.missing


def test_a_run_that_flies_off_does_not_flatten_the_others_and_an_exercise_hides_the_rest():
    chart, (steady, _) = chart_of("beale", "start=1,1&run=adam:lr=0.1&run=gd:lr=0.03&log=0")
    assert chart.y.high < 1e3 * steady.loss[0] and not chart.y.log
    (line,) = chart_of("bowl", "run=gd&chart=distance&exercise=1&step=4")[0].lines
    assert (len(line.y), line.note) == (5, "")


def test_the_figure_has_the_charts_lines_and_keeps_text_as_text():
    scene = from_link("?f=booth&run=bfgs&label1=<b>$a$&run=adam&chart=both&log=1")
    figure, paths = saddlescope.chart(scene), saddlescope.paths(scene)
    assert [list(trace.y) for trace in figure.data] == [
        *(list(p.loss) for p in paths),
        *(list(p.grad_norm) for p in paths),
    ]
    assert figure.layout.yaxis2.type == "log" and "<b>" not in figure.data[0].name


@pytest.mark.parametrize("view", ["-2,2,-2,2", "-2,2,-0.05,0.05"])
def test_streamlines_follow_the_gradient_flow(view):
    (layer,) = shown_fields(from_link(f"?f={quote('x^4 - x^2 + 2y^2 + xy')}&view={view}&layers=flow")).drawing.layers
    pieces = np.split(np.c_[layer.x, layer.y], np.flatnonzero(np.isnan(layer.x)) + 1)
    lines, unit = (
        [piece[:-1] for piece in pieces if len(piece) > 8],
        np.ptp(np.reshape(view.split(","), (2, 2)).astype(float), axis=1),
    )

    def downhill(_, p):
        way = -np.array([4 * p[0] ** 3 - 2 * p[0] + p[1], 4 * p[1] + p[0]])
        return way / np.linalg.norm(way / unit)

    assert len(lines) > 25
    for line in lines:
        middle = len(line) // 2
        way = np.linalg.norm(np.diff(line[middle:], axis=0) / unit, axis=1).sum()
        end = solve_ivp(downhill, (0, way), line[middle], rtol=1e-7, atol=1e-9).y[:, -1]
        assert np.linalg.norm((end - line[-1]) / unit) < 0.01
