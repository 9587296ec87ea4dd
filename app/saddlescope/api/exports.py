"""Files to take away."""

import csv
import html
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import orjson
from pydantic import BaseModel

from saddlescope.api.operations import checked, operation
from saddlescope.api.paths import check_reply, paths_reply, trajectories
from saddlescope.api.pictures import is_charted, picture
from saddlescope.api.points import critical_points
from saddlescope.api.shown.ground import Extent
from saddlescope.api.shown.runs import series_names
from saddlescope.api.steps import trace
from saddlescope.arrays import Floats
from saddlescope.optimize.trajectory import Trajectory
from saddlescope.plots.style import CONFIG, ThemeName, run_titles
from saddlescope.scene import Scene
from saddlescope.script import pytorch_script
from saddlescope.text import Message
from saddlescope.work import checkpoint

Format = Literal["csv", "json", "html", "py"]
MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv",
    "json": "application/json",
    "html": "text/html",
    "py": "text/x-python",
}
_BLOCK_ROWS = 50_000
# Plotly erases the contours while it eases scatter traces between frames. A file, which carries its own
# plotly.js, switches that off.
_PLAY = """
const plot = document.getElementById("{plot_id}");
for (const trace of plot._fullData) if (trace._module) trace._module.animatable = false;
if (!matchMedia("(prefers-reduced-motion: reduce)").matches) Plotly.animate(plot, null, {frame: {duration: 80}});
"""


@dataclass(frozen=True)
class File:
    format: Format
    content: bytes


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray):
        return np.ascontiguousarray(value) if not value.flags.c_contiguous else value.tolist()
    if isinstance(value, Message):
        return str(value)
    if isinstance(value, BaseModel):
        return value.model_dump()
    raise TypeError(type(value))


def to_json(value: object) -> bytes:
    """A number that is not finite becomes null."""
    return orjson.dumps(value, _plain, orjson.OPT_SERIALIZE_NUMPY)


def _charted_columns(scene: Scene) -> dict[str, Floats]:
    """Where the picture is a chart: each of its variables after each step, along the first axis."""
    if not is_charted(scene):
        return {}
    variables = trace(scene, run=scene.show.focus, names=tuple(series_names(scene))).variables
    return {name: values[0] for name, values in variables.items()}


def _csv_blocks(title: str, trajectory: Trajectory, after_steps: list[Floats]) -> Iterator[bytes]:
    """A run's rows. Each of `after_steps` is a further column, which begins at step 1 and may end early."""
    # A spreadsheet would run a formula, and where it splits at semicolons or tabs, one that follows them too.
    cell = io.StringIO()
    writer = csv.writer(cell, quoting=csv.QUOTE_ALL if set(title) & set(";\t") else csv.QUOTE_MINIMAL)
    writer.writerow(["'" + title if title.lstrip()[:1] in "=+-@" else title])
    prefix = cell.getvalue().removesuffix("\r\n").encode() + b","
    count = trajectory.last_step + 1
    losses = [trajectory.loss, trajectory.grad_norm, *([] if trajectory.test_loss is None else [trajectory.test_loss])]
    readings = np.full((len(losses) + len(after_steps), count), np.nan)
    measured = slice(None) if trajectory.loss_steps is None else trajectory.loss_steps
    readings[: len(losses), measured] = losses
    for row, values in zip(readings[len(losses) :], after_steps, strict=True):
        row[1 : 1 + len(values)] = values[: count - 1]
    for first in range(0, count, _BLOCK_ROWS):
        checkpoint()
        part = slice(first, first + _BLOCK_ROWS)
        numbers = to_json(np.vstack([trajectory.points[:, part], readings[:, part]]).T)[2:-2].replace(b"null", b"")
        yield b"".join(b"%s%d,%s\r\n" % (prefix, step, row) for step, row in enumerate(numbers.split(b"],["), first))


def _csv(scene: Scene) -> bytes:
    check_reply(scene)
    charted: Mapping[str, Floats] = _charted_columns(scene)
    names = [*scene.source.parameters, "loss", "grad_norm", *(["test_loss"] if scene.holdout else []), *charted]
    header = ",".join(["\ufeffrun", "step", *names])  # Excel needs the mark
    blocks = [header.encode() + b"\r\n"]
    for i, (title, trajectory) in enumerate(zip(run_titles(scene), trajectories(scene), strict=True)):
        own = [values if i == scene.show.focus else np.empty(0) for values in charted.values()]
        blocks += [] if scene.runs[i].hidden else _csv_blocks(title, trajectory, own)
    return b"".join(blocks)


def _html(scene: Scene, theme: ThemeName, extent: Extent) -> bytes:
    import plotly.io

    drawn = orjson.loads(to_json(picture(scene, theme=theme, animate=True, extent=extent)))
    page: str = plotly.io.to_html(
        drawn, CONFIG, auto_play=False, post_script=_PLAY, validate=False, default_height="96vh"
    )
    title = html.escape(html.unescape(drawn["layout"]["title"]["text"]))
    return page.replace("<head>", f"<head><title>{title} · Saddlescope</title>", 1).encode()


@checked
def export(scene: Scene, format: Format, *, theme: ThemeName = "light", extent: Extent = None) -> bytes:
    """The steps as CSV, the scene and its results as JSON, a page that animates offline, or a PyTorch script."""
    match format:
        case "csv":
            return _csv(scene)
        case "json":
            found = None if scene.is_sliced else critical_points(scene)
            return to_json({"scene": scene, "paths": paths_reply(scene).paths, "critical_points": found})
        case "html":
            return _html(scene, theme, extent)
        case "py":
            return pytorch_script(scene, run_titles(scene)).encode()


@operation("export", queue="heavy")
def exported_file(scene: Scene, *, format: Format, theme: ThemeName = "light", extent: Extent = None) -> File:
    """A file: the steps (`csv`), all results (`json`), an offline page (`html`) or a PyTorch script (`py`)."""
    return File(format, export(scene, format, theme=theme, extent=extent))
