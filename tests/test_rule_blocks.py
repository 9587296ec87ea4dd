"""Loops, choices, functions, starting values and matrices in rules."""

import random
import runpy

import numpy as np
import pytest
from scipy.linalg import sqrtm
from scipy.optimize import rosen_der

import saddlescope
from saddlescope import InputError, Scene
from saddlescope.api.describe import describe
from saddlescope.api.maps import basins, sweep
from saddlescope.api.steps import step
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.swarm import Watch, run_swarm
from saddlescope.scene import Spec, read


def scene_of(rule, steps=3, f="x + y", start=(1, 2), **params):
    return Scene(f=f, start=start, view=(-3, 3, -3, 3), steps=steps, runs=[{"rule": rule, "params": params}])


def walked(*arguments, **more):
    (path,) = saddlescope.paths(scene_of(*arguments, **more))
    return np.stack([path.x, path.y], axis=-1)


def random_block(generator, depth, indent=""):
    """As a rule's lines, and as Python's."""
    lines = []
    for _ in range(generator.randint(1, 3)):
        a, b, c = generator.choices("abc", k=3)
        test = generator.choice([f"{a} < {b} + 1", f"not {a} > 2 and {b} < 3 or {c} < -1"])
        kind, cap = generator.choice(["=", "swap", "if", "while"] if depth else ["="]), generator.randint(1, 4)
        inner = random_block(generator, depth - 1, indent + "  ") if kind in ("if", "while") else []
        if kind == "=":
            lines.append((f"{indent}{a} = {b}/2 - {c} + 0.75",) * 2)
        elif kind == "swap":
            lines.append((f"{indent}swap {a}, {b}", f"{indent}{a}, {b} = {b}, {a}"))
        elif kind == "if":
            otherwise = random_block(generator, depth - 1, indent + "  ")
            lines += [(f"{indent}if {test}:",) * 2, *inner, (f"{indent}else:",) * 2, *otherwise]
        else:
            loop = f"{indent}for _ in range({cap}):\n{indent}  if not ({test}): break"
            lines += [(f"{indent}while {test}, at most {cap}:", loop), *inner]
    return lines


@pytest.mark.parametrize("seed", range(25))
def test_random_blocks_do_what_python_does_in_a_path_and_in_lanes(seed, tmp_path):
    rule, python = map("\n".join, zip(*random_block(random.Random(seed), 3), strict=True))
    (script := tmp_path / "step.py").write_text(python)
    scene = scene_of(
        f"start c = 1\na = dot(theta, unit(1)); b = dot(theta, unit(2))\n{rule}\ntheta = a*unit(1) + b*unit(2)"
    )
    starts = np.random.default_rng(seed).uniform(-3, 3, (2, 11))
    ends = run_swarm(scene.rule_runner(0), starts, {}, Watch((0.1, 0.1))).points
    for start, end in zip(starts.T, ends.T, strict=True):
        names = dict(zip("abc", [*start, 1], strict=True))
        for _ in range(3):
            names = runpy.run_path(str(script), names)
        (path,) = saddlescope.paths(scene.model_copy(update={"start": start}))
        assert [path.x[-1], path.y[-1]] == end.tolist() == [names["a"], names["b"]]


def test_state_starts_as_it_is_told_and_keeps_what_a_step_leaves_alone():
    assert walked("theta = m\nm = 2m\nstart m = 3g")[1:, 0].tolist() == [3, 6, 12]
    assert walked("if t == 2: m = 5\ntheta = m")[1:, 0].tolist() == [0, 5, 5]
    assert walked("k = 0\nwhile k < 99, at most 7: k += unit(1) + 1\ntheta = k", 1)[1].tolist() == [14, 7]


def test_a_function_has_its_own_names():
    rule = "def inner(a):\n  return a + b\ndef step(b):\n  a = 10\n  return inner(a*b)\na = 1\ntheta = step(2) + a"
    assert walked(rule, 1, b=300)[1, 0] == 321


def test_a_matrix_as_state():
    wanted, total = [np.array([-1.2, 1])], 0.1 * np.eye(2)
    for _ in range(20):
        g = rosen_der(wanted[-1])
        total += np.outer(g, g)
        wanted.append(wanted[-1] - np.linalg.solve(sqrtm(total), g) / 4)
    rule = "start G = I/10\nG += outer(g, g)\ntheta -= sqrt(G)^-1*g/4"
    np.testing.assert_allclose(walked(rule, 20, "rosenbrock", (-1.2, 1)), wanted, rtol=1e-8)
    assert len(walked("theta = sqrt(2 + outer(g, unit(1)))*g")) == 1  # it is not symmetric


def test_new_words_are_still_names_in_stored_rules():
    rule = "  start = outer^2\nstop += I\n    if = start*stop; draw = eigmin (if)\neigmin = 2\ntheta = draw + wolfe"
    assert walked(rule, outer=3, I=5, wolfe=1)[1:, 0].tolist() == [1, 181, 271]


def test_an_own_rule_calls_a_search_and_travels_in_a_link():
    rule = "p = -solve(|hessian(theta)|, g)\nif t > 1:\n\tsay <b>later\ntheta += armijo(p, 1)*p"
    scene = describe(read(Spec, {"f": "rosenbrock", "runs": [{"rule": rule}]})).scene
    assert dict(scene.runs[0].params) == {"c1": 1e-4, "shrink": 0.5}
    assert saddlescope.paths(saddlescope.from_link(saddlescope.to_link(scene)))[0].verdict == "minimum"
    assert step(scene, step=2).geometry.said == ["<b>later"] and "<b>" not in "".join(
        describe(read(Spec, {"f": "bowl", "runs": [{"rule": rule}]})).runs[0].lines
    )
    assert basins(scene, size=16).targets[0].share == 1
    assert np.isfinite(sweep(scene, size=6).steps).all()


def test_the_lines_of_a_step_are_those_that_ran():
    scene = scene_of("if t == 1:\n  a = 111\nelse:\n  a = 222\nwhile a < 500, at most 9: a = 2a\ntheta = a")
    first, second = ("".join(line[0] for line in step(scene, step=number).lines) for number in (1, 2))
    assert ("111" in first, "222" in first, "× 3" in first, "222" in second, "× 2" in second) == (1, 0, 1, 1, 1)


def test_loops_count_toward_the_budget():
    rule = "a = 1\nwhile a > 0, at most {}: a = loss(a*theta)\ntheta -= a"
    saddlescope.paths(scene_of(rule.format(2), 1_000_000))
    with pytest.raises(InputError) as failure:
        saddlescope.paths(scene_of(rule.format(10_000), 1_000_000))
    assert failure.value.code == "too_much_work"


def test_bfgs_is_a_dozen_lines():
    assert len(OPTIMIZERS["bfgs"].rule.split("\n\n")[0].splitlines()) <= 12


@pytest.mark.parametrize(
    ("rule", "code", "marked"),
    [
        ("while t < 3:\n  theta += 1", "loop_cap", ":"),
        (
            "while t < 3, at most 200:\n while t < 3, at most 200: theta += 1",
            "loop_cap",
            "while t < 3, at most 200: th",
        ),
        ("if t < 3\n  theta += 1", "heading_colon", "\n"),
        ("if t < 3:\ntheta += 1", "empty_block", "if"),
        ("theta += 1\nelse: theta = 0", "lone_else", "else"),
        ("if t < 3:\n  start m = 1\ntheta += m", "not_in_a_block", "start"),
        ("if (t < 3 and t > 1): theta += 1", "bracketed_logic", "and"),
        ("def f(a):\n  b = a\ntheta = f(g)", "return_last", "def"),
        ("def f(a):\n  return f(a)\ntheta = f(g)", "calls_itself", "def"),
        ("def f(a):\n  m += a\n  return m\ntheta = f(g)", "unset_in_function", "m +="),
        ("def f(a):\n  return a\ntheta = f(g, g)", "arity", "f(g"),
        ("G += outer(g, g)\ntheta -= G*g", "matrix_misused", "G +="),
        ("theta -= g*outer(g, g)", "matrix_misused", "theta"),
        ("a = 1\nstart m = a\ntheta += m", "start_reads", "a\nth"),
        ("draw square(g)\ntheta -= g", "unknown_shape", "square"),
        ("draw circle(g)\ntheta -= g", "number_needed", "g)"),
        ("theta -= exact(hessian(theta))", "matrix_misused", "theta"),
        ("theta -= wolfe(g, 1)", "missing_parameter", "wolfe"),
    ],
)
def test_a_broken_rule_is_named_and_marked(rule, code, marked):
    with pytest.raises(InputError) as failure:
        read(Scene, {"f": "bowl", "runs": [{"rule": rule}]})
    assert failure.value.code == code and rule[failure.value.position :].startswith(marked)
