import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import sympy

import saddlescope
from saddlescope.optimize.optimizers import OPTIMIZERS

ROOT = Path(__file__).parents[1]
X, Y = sympy.symbols("x y", real=True)
COMMAND = Path(sys.executable).with_name("saddlescope")


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / name).read_text("utf-8"))


SEARCHING = ["gd_exact", "gd_armijo", "cg", "bfgs", "trust_region", "nelder_mead"]
STEPPING = [name for name in OPTIMIZERS if name not in SEARCHING]


def path_of(f, start, optimizer="gd", steps=100, run=None, **params):
    runs = [{"optimizer": optimizer, "params": params} | (run or {})]
    return saddlescope.paths(saddlescope.Scene(f=f, start=start, steps=steps, runs=runs))[0]


def search(f, view=(-2, 2, -2, 2), **more):
    return saddlescope.critical_points(saddlescope.Scene(f=f, view=view, runs=[], **more))


def random_formula(random, depth=3):
    """A formula that is smooth everywhere, as text and as a SymPy expression."""
    if depth == 0:
        a, b, c = (random.randint(-15, 15) for _ in range(3))
        return f"({a}x + {b}y + {c})/10", (a * X + b * Y + c) / 10
    (s, u), (t, v) = random_formula(random, depth - 1), random_formula(random, random.randrange(depth))
    return random.choice(
        [
            (f"({s}) + ({t})", u + v),
            (f"({s}) - ({t})^2", u - v**2),
            (f"({s})({t})", u * v),
            (f"({s})/(2 + ({t})^2)", u / (2 + v**2)),
            (f"sin({s}) + cos({t})", sympy.sin(u) + sympy.cos(v)),
            (f"exp(-({s})^2)*({t})", sympy.exp(-(u**2)) * v),
            (f"log(1 + ({s})^2) - tanh({t})", sympy.log(1 + u**2) - sympy.tanh(v)),
            (f"sqrt(1 + ({s})^2) + atan({t})", sympy.sqrt(1 + u**2) + sympy.atan(v)),
            (f"softplus({s})*sigmoid({t})", sympy.log(1 + sympy.exp(u)) / (1 + sympy.exp(-v))),
            (f"(2 + sin({s}))^cos({t})", (2 + sympy.sin(u)) ** sympy.cos(v)),
        ]
    )


@contextmanager
def serving(*options, command=COMMAND, cwd=None, **environment):
    """Runs the real command, and gives its address and process."""
    arguments = [command, "--no-browser", *(options or ("--port", "0"))]
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, text=True, cwd=cwd, env=os.environ | environment
    ) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0], process
        finally:
            process.terminate()


def layers_of(figure):
    """A figure's traces that draw a layer, by its name and pane. The page has no layers for a run's exit."""
    return {
        (trace["meta"]["layer"], int(trace.get("xaxis") == "x2")): trace
        for trace in figure["data"]
        if "layer" in trace.get("meta", ()) and not trace["meta"]["layer"].startswith("exit of")
    }


def html_figure(page):
    """The data and layout that an exported page draws."""
    rest = page.decode().rpartition("Plotly.newPlot(")[2].partition(",")[2].lstrip()
    data, end = json.JSONDecoder().raw_decode(rest)
    return {"data": data, "layout": json.JSONDecoder().raw_decode(rest[end + 1 :].lstrip())[0]}
