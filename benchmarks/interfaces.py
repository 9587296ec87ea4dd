"""Each feature through Python, HTTP and the command, small and large, at its first call."""

import subprocess
import tempfile

import numpy as np
from benchmarks.timing import once, row, server
from tests.helpers import COMMAND

import saddlescope
from saddlescope.api.operations import OPERATIONS

RUNS = [{"optimizer": "radam", "noise": 0.1}, {"optimizer": "sam"}]
LONG = " + ".join(
    f"exp(-((x - {np.cos(i) * 2:.2f})^2 + (y - {np.sin(2 * i) * 2:.2f})^2)*{1 + i % 5})*{(-1) ** i}" for i in range(30)
)
SCENES = {
    "small": {"f": "sin(x)*log(2 + y^2) + (x^2 + y^2)/7", "runs": RUNS},
    "30 Gaussians": {"f": LONG, "runs": RUNS},
    "100,000 steps": {"f": "branin", "steps": 100_000, "runs": RUNS},
    "tanh on 5,000 rows": {
        "data": {"set": "wave", "rows": 5_000},
        "model": "a*tanh(w*x)",
        "runs": [RUNS[0] | {"batch": 32}],
    },
}
OPTIONS = {
    "describe": {},
    "shown/ground": {},
    "critical-points": {},
    "paths": {"thin": 2400},
    "step": {"step": 99},
    "shown/paths": {},
}
OPTIONS |= {"basins": {"size": 64}, "sweep": {"size": 64}, "tune": {}, "picture": {}}


def main() -> None:
    functions = {operation.name: operation.function for operation in OPERATIONS}
    row("ms: Python / HTTP", *SCENES)
    with server() as (post, _), tempfile.TemporaryDirectory() as folder:
        for name, options in OPTIONS.items():

            def both(body: dict[str, object], name: str = name, options: dict[str, int] = options) -> str:
                python = once(lambda: functions[name](saddlescope.Scene(**body), **options))
                return f"{python:,.0f} / {once(lambda: post(name, **body, **options)):,.0f}"

            row(name, *map(both, SCENES.values()))
        links = [saddlescope.to_link(saddlescope.Scene(**body)) for body in SCENES.values()]
        for kind in ("csv", "html"):
            commands = [[COMMAND, "export", link, "-o", f"{folder}/out.{kind}"] for link in links]
            row(
                f"command, {kind}",
                *(once(lambda command=command: subprocess.run(command, check=True)) for command in commands),
            )
    for rows in (60_000, 600_000):
        text = "x,y\n" + "".join(f"{a:.5f},{b:.5f}\n" for a, b in np.random.default_rng(0).random((rows, 2)))
        files = text.encode(), text.replace(",", ";").replace(".", ",").encode()
        row(
            f"reading {rows:,} rows: plain, decimal commas",
            *(once(lambda file=file: saddlescope.read_table(file)) for file in files),
        )
