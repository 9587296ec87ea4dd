"""Colours, the names of runs, and text and arrays as Plotly wants them."""

import base64
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from saddlescope.arrays import Floats, Integers
from saddlescope.scene import Scene
from saddlescope.surfaces.gallery import RACERS
from saddlescope.text import Message

ThemeName = Literal["light", "dark"]
Figure = dict[str, Any]
CONFIG = {"showSendToCloud": False, "displaylogo": False}
FONT = "system-ui, -apple-system, 'Segoe UI', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"


@dataclass(frozen=True)
class Theme:
    colors: dict[str, str]
    """By the names that layers use."""
    landscape: tuple[str, ...]
    """The ground's shading, from low to high."""
    line: str
    """Of the ground's contours."""

    def tinted(self, color: str, strength: float) -> str:
        """A named colour, mixed into the page's."""
        page, full = (np.array(list(bytes.fromhex(self.colors[name][1:]))) for name in ("page", color))
        return "#" + bytes(np.rint(page + strength * (full - page)).astype(np.uint8)).hex()


def _theme(*, runs: str, basins: str, landscape: str, line: str, **named: str) -> Theme:
    """Lists of colours are separated by spaces."""
    colors = named | {f"run{i}": color for i, color in enumerate(runs.split())}
    colors |= {f"basin{i}": color for i, color in enumerate(basins.split())}
    colors |= {meaning: colors[name] for meaning, name in _MEANINGS.items()}
    return Theme(colors, tuple(landscape.split()), line)


_MEANINGS = {
    "up": "run4",
    "down": "run5",
    "level": "muted",
    "taylor": "run1",
    "convex": "basin0",
    "concave": "basin5",
    "saddle_shaped": "basin4",
}
THEMES: dict[ThemeName, Theme] = {
    "light": _theme(
        page="#FFFFFF",
        muted="#55697C",
        mark="#1F2933",
        alarm="#E5484D",
        failed="#59636E",
        unsettled="#E9EBEE",
        line="rgba(127,154,176,0.6)",
        landscape="#C3D6E5 #DCE7EF #EFF3F5 #FCFBF7",
        runs="#22262B #C44E00 #00806A #6A3FD0 #0B66C3 #C2186B #806600 #7A4A32",
        basins="#7FB8E6 #F5BC6B #7CCFB4 #D7A0D8 #E8DE7A #F09E8C #A8A6EE #B5D67F",
    ),
    "dark": _theme(
        page="#11161D",
        muted="#9AABBD",
        mark="#E8EDF2",
        alarm="#E5484D",
        failed="#000000",
        unsettled="#39424D",
        line="rgba(109,132,155,0.6)",
        landscape="#0C1420 #172536 #243447 #334457",
        runs="#FFFFFF #FFA033 #14B08E #A58AFF #56B4F9 #FF7FB6 #E3D04F #C9A188",
        basins="#2F6FA3 #A06F22 #23806A #87508A #857D24 #A3503F #5856AD #5C7F2A",
    ),
}


def run_colors(scene: Scene) -> list[int]:
    """For each run, the number in its colour's name. The four first optimizers keep theirs in every scene."""
    names = [run.optimizer for run in scene.runs]
    own = {i: run.color for i, run in enumerate(scene.runs) if run.color is not None}
    for color, name in enumerate(RACERS):
        if name in names and color not in own.values():
            own.setdefault(names.index(name), color)
    spare = iter([i for i in (4, 5, 6, 7, 3, 2, 1, 0) if i not in own.values()] + list(range(8)) * 2)
    return [own[i] if i in own else next(spare) for i in range(len(names))]


def run_titles(scene: Scene) -> list[str]:
    """Each run's label or usual name, numbered where several have the same."""
    kinds = [run.optimizer or ("recorded" if run.recorded else "rule") for run in scene.runs]
    titles = [run.label or str(Message(f"optimizer.{kind}.title")) for run, kind in zip(scene.runs, kinds, strict=True)]
    numbers = [titles[: i + 1].count(title) for i, title in enumerate(titles)]
    return [f"{title} {n}" if titles.count(title) > 1 else title for title, n in zip(titles, numbers, strict=True)]


def inert(text: str) -> str:
    """Plotly reads names as markup, templates and TeX."""
    return "".join(f"&#{ord(character)};" if character in "&<>%$" else character for character in text)


def packed(values: Floats | Integers, dtype: str = "f8") -> dict[str, str]:
    """Without the shape, Plotly silently draws the wrong contour."""
    data = base64.b64encode(np.ascontiguousarray(values, f"<{dtype}").data).decode()
    return {"dtype": dtype, "bdata": data, "shape": ",".join(map(str, values.shape))}
