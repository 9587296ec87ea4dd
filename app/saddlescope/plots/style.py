"""Colours, the names of runs, and text and arrays as Plotly wants them."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats, Integers
from saddlescope.pictures.layers import Dash
from saddlescope.scene import Scene
from saddlescope.surfaces.gallery import RACERS
from saddlescope.surfaces.levels import COUNT
from saddlescope.text import Message

ThemeName = Literal["light", "dark"]
Figure = dict[str, Any]
CONTOUR_OPACITY = 0.34
CONFIG = {"showSendToCloud": False, "displaylogo": False}
FONT = "system-ui, -apple-system, 'Segoe UI', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"


def _channels(color: str) -> Floats:
    return np.array(list(bytes.fromhex(color[1:])), float)


def _hex(channels: Floats) -> str:
    return "#" + bytes(np.rint(channels).astype(np.uint8)).hex()


def banded(colors: Sequence[str]) -> list[list[Any]]:
    """A colour scale of equally wide bands."""
    return [[(i + end) / len(colors), color] for i, color in enumerate(colors) for end in (0, 1)]


@dataclass(frozen=True)
class Theme:
    colors: dict[str, str]
    """By the names that layers use."""
    landscape: tuple[str, ...]
    """The ground's shading, from low to high."""

    def bands(self) -> list[str]:
        """The colour between each contour line and the next."""
        stops = np.array([_channels(color) for color in self.landscape])
        places = np.linspace(0, len(stops) - 1, COUNT)
        mixed = np.column_stack([np.interp(places, range(len(stops)), channel) for channel in stops.T])
        return [_hex(color) for color in mixed]

    def translucent(self, color: str, opacity: float) -> str:
        return "rgba({:.0f},{:.0f},{:.0f},{})".format(*_channels(self.colors[color]), opacity)

    def tinted(self, color: str, strength: float) -> str:
        """A named colour, mixed into the page's."""
        page, full = (_channels(self.colors[name]) for name in ("page", color))
        return _hex(page + strength * (full - page))


def _theme(*, runs: str, basins: str, landscape: str, **named: str) -> Theme:
    """Lists of colours are separated by spaces."""
    colors = named | {f"run{i}": color for i, color in enumerate(runs.split())}
    colors |= {f"basin{i}": color for i, color in enumerate(basins.split())}
    colors |= {meaning: colors[name] for meaning, name in _MEANINGS.items()}
    return Theme(colors, tuple(landscape.split()))


_MEANINGS = {
    "up": "run4",
    "down": "run5",
    "level": "muted",
    "taylor": "run1",
    "held_out": "run5",
    "convex": "basin0",
    "concave": "basin5",
    "saddle_shaped": "basin4",
    **{f"class{i}": f"run{like}" for i, like in enumerate((4, 1, 2, 10, 6, 8, 3, 9))},  # a strong form of each basin's
}
THEMES: dict[ThemeName, Theme] = {
    "light": _theme(
        page="#FFFFFF",
        muted="#55697C",
        mark="#1F2933",
        alarm="#E5484D",
        failed="#59636E",
        unsettled="#E9EBEE",
        contour="#33567A",
        relief_contour="#6F8BA3",
        grid="#E6EAEE",
        minimum="#FFD21F",
        casing="#1F2933",
        landscape="#69A5D8 #A0C8E8 #D3E5F1 #F5F4E6 #F9E7BD #EFCD95",
        runs="#22262B #C44E00 #00806A #6A3FD0 #0B4FB3 #C2186B #806600 #7A4A32 "
        "#D81E1E #3C7F00 #A516C4 #007A9E #14246E #66707A #7D0C2E #0A4A2C",
        basins="#7FB8E6 #F5BC6B #7CCFB4 #D7A0D8 #E8DE7A #F09E8C #A8A6EE #B5D67F",
    ),
    "dark": _theme(
        page="#11161D",
        muted="#9AABBD",
        mark="#E8EDF2",
        alarm="#E5484D",
        failed="#000000",
        unsettled="#39424D",
        contour="#A9C0D6",
        relief_contour="#6B859E",
        grid="#243040",
        minimum="#FFD21F",
        casing="#11161D",
        landscape="#04122E #0B2B55 #17436A #33525F #585A48 #7A6238",
        runs="#FFFFFF #FFA033 #2ED3AC #B7A1FF #56B4F9 #FF7FB6 #E3D04F #D4AE96 "
        "#FF6F61 #9BE34A #EE7DFF #4FE6F2 #C4D3FF #A3ADB8 #FFCFDA #C2F5D0",
        basins="#2F6FA3 #A06F22 #23806A #87508A #857D24 #A3503F #5856AD #5C7F2A",
    ),
}


_SOLID_RUNS = 8
_SPARE_COLORS = (4, 5, 6, 7, 3, 2, 1, 0, *range(_SOLID_RUNS, limits.RUNS))


def run_dash(color: int) -> Dash:
    """Colour alone can't tell sixteen lines apart."""
    return "solid" if color < _SOLID_RUNS else "dash"


def run_colors(scene: Scene) -> list[int]:
    """For each run, the number in its colour's name. The four first optimizers keep theirs in every scene."""
    names = [run.optimizer for run in scene.runs]
    own = {i: run.color for i, run in enumerate(scene.runs) if run.color is not None}
    for color, name in enumerate(RACERS):
        if name in names and color not in own.values():
            own.setdefault(names.index(name), color)
    spare = iter(color for color in _SPARE_COLORS if color not in own.values())
    return [own[i] if i in own else next(spare) for i in range(len(names))]


def run_titles(scene: Scene) -> list[str]:
    """Each run's label or usual name, numbered where several have the same."""
    kinds = [run.optimizer or ("recorded" if run.recorded else "rule") for run in scene.runs]
    titles = [run.label or str(Message(f"optimizer.{kind}.title")) for run, kind in zip(scene.runs, kinds, strict=True)]
    numbers = [titles[: i + 1].count(title) for i, title in enumerate(titles)]
    return [f"{title} {n}" if titles.count(title) > 1 else title for title, n in zip(titles, numbers, strict=True)]


def inert(text: str) -> str:
    """Plotly reads names as markup, templates and TeX. An SVG file can't hold control characters."""
    text = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)
    return "".join(f"&#{ord(character)};" if character in "&<>%$" else character for character in text)


def packed(values: Floats | Integers, dtype: str = "f8") -> dict[str, str]:
    """Without the shape, Plotly silently draws the wrong contour."""
    data = base64.b64encode(np.ascontiguousarray(values, f"<{dtype}").data).decode()
    return {"dtype": dtype, "bdata": data, "shape": ",".join(map(str, values.shape))}
