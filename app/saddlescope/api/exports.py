"""Pictures and files to take away."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import orjson

from saddlescope.analysis.maps import fitted_side
from saddlescope.api.operations import Side, Work, operation
from saddlescope.api.paths import check_reply, sent_paths, tracks
from saddlescope.api.points import critical_points
from saddlescope.optimize.runs import Track
from saddlescope.plots.ground import ground
from saddlescope.plots.picture import picture
from saddlescope.plots.style import CONFIG, THEMES, Figure, ThemeName, run_titles
from saddlescope.scene import Scene
from saddlescope.script import pytorch_script
from saddlescope.surfaces.grids import point_work, shaded_grid
from saddlescope.surfaces.levels import COUNT
from saddlescope.text import Message
from saddlescope.work import checkpoint

if TYPE_CHECKING:
    import plotly.graph_objects

Format = Literal["csv", "json", "html", "py"]
MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv",
    "json": "application/json",
    "html": "text/html",
    "py": "text/x-python",
}
_PICTURE_WORK = 3e10
# Plotly erases the contours while it eases scatter traces between frames. A file, which carries its own
# plotly.js, switches that off; a notebook gets WebGL traces, which are never eased.
_PLAY = """
const plot = document.getElementById("{plot_id}");
for (const trace of plot._fullData) trace._module.animatable = false;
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
    if isinstance(value, Scene):
        return value.model_dump()
    raise TypeError(type(value))


def to_json(value: object) -> bytes:
    """A number that is not finite becomes null."""
    return orjson.dumps(value, _plain, orjson.OPT_SERIALIZE_NUMPY)


@operation("ground")
def ground_figure(scene: Scene, *, size: Side = 160, theme: ThemeName = "light", work: Work = None) -> Figure:
    """The surface alone, as a Plotly figure. `layout.meta.size` is the grid's side."""
    surface = scene.surface
    side = fitted_side(
        point_work(surface), size if len(scene.axes) > 1 else 5 * size, len(scene.axes), work, bool(scene.data)
    )
    grid, levels = shaded_grid(surface, scene.view, side)
    drawn = ground(scene, grid, levels, THEMES[theme])
    meta = {"size": side, "shrunk": side < size, "levels": levels.loss(np.arange(1.0, COUNT)).tolist()}
    drawn["layout"]["meta"] = drawn["layout"].get("meta", {}) | meta
    return drawn


@operation("picture", lane="heavy")
def whole_figure(scene: Scene, *, theme: ThemeName = "light", animate: bool = False) -> Figure:
    """The surface with its critical points, paths and legend, as a Plotly figure."""
    base = ground_figure(scene, size=200 if scene.show.plot == "flat" else 100, theme=theme, work=_PICTURE_WORK)
    visible = ((i, track) for i, track in enumerate(tracks(scene, 2)) if not scene.runs[i].hidden)
    found = None if scene.show.exercise else critical_points(scene)
    return picture(scene, base, visible, found, THEMES[theme], animate)


def figure(scene: Scene, *, theme: ThemeName = "light", animate: bool = False) -> "plotly.graph_objects.Figure":
    """A plotly Figure whose first trace is the contour. With `animate` it has a play button and a slider."""
    import plotly.graph_objects  # slow to import, and the server never needs it

    drawn = whole_figure(scene, theme=theme, animate=animate)
    if drawn["data"][0]["type"] == "contour":
        grid, levels = shaded_grid(scene.surface, scene.view, drawn["layout"]["meta"]["size"])
        hover = "{}: %{{x:.5g}}<br>{}: %{{y:.5g}}<br>L: %{{customdata:.6g}}<extra></extra>".format(*scene.axes)
        drawn["data"][0] |= {"x": grid.x, "y": grid.y, "z": levels.index(grid.loss), "customdata": grid.loss}
        drawn["data"][0] |= {"hovertemplate": hover, "hoverinfo": None}
        for trace in (trace for frame in drawn.get("frames", ()) for trace in frame["data"]):
            trace["type"] = "scattergl"  # the last frame's traces are also the figure's own
    return plotly.graph_objects.Figure(drawn)


def _csv_blocks(title: str, track: Track) -> Iterator[bytes]:
    cell = io.StringIO()
    csv.writer(cell).writerow(["'" + title if title.lstrip()[:1] in "=+-@" else title])  # a spreadsheet would run it
    prefix = cell.getvalue().removesuffix("\r\n").encode() + b","
    count = track.points.shape[1]
    readings = np.full((2, count), np.nan)
    readings[:, slice(None) if track.loss_steps is None else track.loss_steps] = track.loss, track.grad_norm
    for first in range(0, count, 50_000):
        checkpoint()
        part = slice(first, first + 50_000)
        numbers = to_json(np.vstack([track.points[:, part], readings[:, part]]).T)[2:-2].replace(b"null", b"")
        yield b"".join(b"%s%d,%s\r\n" % (prefix, step, row) for step, row in enumerate(numbers.split(b"],["), first))


def _csv(scene: Scene) -> bytes:
    check_reply(scene)
    header = ",".join(["\ufeffrun", "step", *scene.axes, "loss", "grad_norm"]) + "\r\n"  # Excel needs the mark
    blocks = (_csv_blocks(title, track) for title, track in zip(run_titles(scene), tracks(scene), strict=True))
    return header.encode() + b"".join(block for run in blocks for block in run)


def _html(scene: Scene, theme: ThemeName) -> bytes:
    import plotly.io

    drawn = orjson.loads(to_json(whole_figure(scene, theme=theme, animate=True)))
    page: str = plotly.io.to_html(
        drawn,
        CONFIG,
        auto_play=False,
        post_script=_PLAY,
        validate=False,
        default_height="96vh",
    )
    return page.encode()


def export(scene: Scene, format: Format, *, theme: ThemeName = "light") -> bytes:
    """The steps as CSV, the scene and its results as JSON, a page that animates offline, or a PyTorch script."""
    if format == "json":
        return to_json({"scene": scene, "paths": sent_paths(scene).paths, "critical_points": critical_points(scene)})
    if format == "py":
        return pytorch_script(scene, run_titles(scene)).encode()
    return _csv(scene) if format == "csv" else _html(scene, theme)


@operation("export", lane="heavy")
def exported_file(scene: Scene, *, format: Format, theme: ThemeName = "light") -> File:
    """A file: the steps (`csv`), all results (`json`), an offline page (`html`) or a PyTorch script (`py`)."""
    return File(format, export(scene, format, theme=theme))
