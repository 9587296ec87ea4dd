import csv
import io
import json
import runpy
import subprocess
import sys

import numpy as np
import pytest

import saddlescope
from helpers import COMMAND, SEARCHING, STEPPING
from saddlescope import Scene
from saddlescope.surfaces.levels import COUNT, choose_levels

HOSTILE = '=1+1"</script><b>%{x}$\n'
ALL = [{"optimizer": name, "params": {"lr": 0.01}} for name in STEPPING]
WITH_MATRICES = [
    "H = hessian(theta)\ntheta -= inv(H + 9diag(|diag(H)| + I))*g",
    "H = hessian(theta)\ntheta -= times(2^(H/9), g)/9 + times(H == H, g)/9 + eigvec(H)/20 + eigvec(1)/30",
    "start G = 0.1\nG = G + outer(g, g)\ntheta -= solve(sqrt(G), g)/3",
    "A = 2 + outer(g, unit(1))/9 - hessian(theta + 1)/9\ntheta -= (A^-1*g + A*A*g - diag(A)/9)/40",
    "H = hessian(theta)\ntheta -= solve(where(H < 1, 1, H), g)/9 + times(max(2, H)/3, g)/eigmax(|H| + 9)",
]
TRIMMINGS = {"noise": 0.3, "clip": 2, "schedule": "0.5^floor(4t/steps)", "label": HOSTILE}


def test_csv_holds_every_step_and_no_formula():
    scene = Scene(f="(1 - w1*w2)^2", steps=7, runs=[{"optimizer": "adam", "label": HOSTILE}, {"optimizer": "gd"}])
    header, *rows = csv.reader(io.StringIO(saddlescope.export(scene, "csv").decode("utf-8-sig"), newline=""))
    path = saddlescope.paths(scene)[0]
    assert (header, len(rows), rows[0][0]) == (["run", "step", "w1", "w2", "loss", "grad_norm"], 16, f"'{HOSTILE}")
    assert [list(map(float, row[1:])) for row in rows[:8]] == np.transpose(
        [range(8), path.x, path.y, path.loss, path.grad_norm]
    ).tolist()


@pytest.mark.parametrize(
    "scene",
    [
        {"f": "hills", "runs": ALL[:10]},
        {
            "f": "-x^2/a + softplus(y)*2^-x + max(x, 0.1) + huber(y) - -x",
            "constants": {"a": 30},
            "view": [-3, 3, -3, 3],
            "runs": ALL[10:],
        },
        {"f": "lambda^4", "runs": [run | TRIMMINGS for run in (ALL[1], ALL[3], ALL[-1])]},
        {
            "data": {"set": "classes"},
            "seed": 5,
            "runs": [ALL[3] | TRIMMINGS | {"batch": 7}, ALL[-3] | {"batch": 25}, ALL[0]],
        },
        {
            "data": {"set": "wave", "standardize": True},
            "loss": "mae",
            "shuffle": False,
            "runs": [ALL[0] | {"batch": 9}],
        },
        {
            "f": "hills",
            "runs": [
                {"rule": "v = v*gamma - g*eta; theta += v", "params": {"eta": 0.1, "gamma": 0.5}},
                {"recorded": {"x": [1, 2, 3], "y": [0, 0.5, 0.25]}},
            ],
        },
        {"f": "two_weights", "runs": [{"optimizer": "saddle_free_newton"}]},
        {"f": "rosenbrock", "start": [-1.2, 1], "runs": [{"optimizer": name} for name in SEARCHING if name != "cg"]},
        {"f": "x*y + x^4 + y^4", "start": [0, 0], "runs": [{"optimizer": "trust_region", "params": {"tol": 1e-3}}]},
        {"f": "saddle", "start": [1, 0], "runs": [{"optimizer": "trust_region"}, {"optimizer": "cg"}]},
        {
            "f": "w^4 + w^2",
            "start": [2],
            "runs": [{"optimizer": "gd_armijo", "params": {"lr": 0.1}}, {"optimizer": "nelder_mead"}],
        },
        {"f": "hills", "runs": [{"rule": rule} for rule in WITH_MATRICES]},
        {"f": "bowl", "runs": [{"rule": "in = in + (g > 0)\nloss = in*unit(1) + 1\ntheta -= 0.01*loss*g/norm(g)"}]},
    ],
)
def test_the_pytorch_script_walks_the_same_paths(scene, tmp_path):
    pytest.importorskip("torch")
    scene = Scene(**scene, steps=25)
    (script := tmp_path / "script.py").write_bytes(saddlescope.export(scene, "py"))
    for theirs, ours in zip(runpy.run_path(str(script))["paths"], saddlescope.paths(scene), strict=True):
        np.testing.assert_allclose(np.transpose(theirs), [ours.x, ours.y][: len(scene.axes)], rtol=1e-9, atol=1e-11)


def test_figures():
    scene = Scene(f="himmelblau")
    figure = saddlescope.figure(scene, animate=True)
    contour, first = figure.data[:2]
    assert contour.type == "contour" and contour.customdata[0][-1] == saddlescope.probe(scene, at=(5, -5)).loss
    assert list(first.x) == saddlescope.paths(scene)[0].x.tolist()
    assert (len(figure.frames[0].data[0].x), len(figure.frames[-1].data[0].x)) == (1, 151)
    assert saddlescope.figure(Scene(f="w^2")).data[0].type == "scatter"


@pytest.mark.parametrize(
    "f", ["goldstein_price", "styblinski_tang", "x^10 + y^10", "1e9 + x^2 + y^2", "log(x) + 1/y", "1e-200*x*y"]
)
def test_levels_show_the_structure_of_any_surface(f):
    loss = saddlescope.surface(Scene(f=f), size=150).loss
    index = choose_levels(loss, np.empty(0)).index(loss)
    assert (np.isnan(index) == np.isnan(loss)).all()
    known = np.isfinite(loss)
    assert (np.diff(index[known][np.argsort(loss[known])]) >= 0).all()
    assert np.bincount(index[known].astype(int), minlength=COUNT).max() < 0.4 * known.sum()


def test_the_command_exports_links_and_scene_files(tmp_path):
    def export(source, name):
        return subprocess.run([COMMAND, "export", source, "-o", name], cwd=tmp_path, capture_output=True, text=True)

    assert export("?f=x^2+y^2&steps=3&run=gd", "a.json").returncode == 0
    result = json.loads((tmp_path / "a.json").read_text())
    assert (len(result["paths"][0]["x"]), result["critical_points"]["points"][0]["kind"]) == (4, "minimum")
    (tmp_path / "scene.json").write_text(json.dumps(result["scene"]), "utf-8-sig")
    assert export("scene.json", "b.csv").returncode == 0
    assert len((tmp_path / "b.csv").read_text("utf-8").splitlines()) == 5
    refused = export("?f=sni(x)", "c.csv")
    assert (refused.returncode, "Did you mean sin" in refused.stderr, (tmp_path / "c.csv").exists()) == (1, True, False)


def test_importing_loads_no_web_server():
    check = "import sys, saddlescope; print({'fastapi', 'uvicorn', 'starlette'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_hidden_runs_and_awkward_labels():
    runs = [{"optimizer": "gd", "label": "a;=1+1\x07"}, {"optimizer": "adam", "hidden": True}]
    scene = Scene(f="x^2+y^2 + where(x<0, x, 0)", runs=runs, steps=1)
    lines = saddlescope.export(scene, "csv").decode().split("\r\n")[1:-1]
    assert len(lines) == 2 and all(line.startswith('"a;=1+1\x07",') for line in lines)
    assert [trace.name for trace in saddlescope.figure(scene).data if "a;" in (trace.name or "")] == ["a;=1+1\ufffd"]
    assert b"<title>L = x^2+y^2 + where(x&lt;0, x, 0) " in saddlescope.export(scene, "html")[:400]
