"""Colours, the names of runs, and text and arrays as Plotly wants them."""

import base64
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.scene import Scene
from saddlescope.surfaces.gallery import RACERS
from saddlescope.text import Message

ThemeName = Literal["light", "dark"]
Figure = dict[str, Any]
CONFIG = {"showSendToCloud": False, "displaylogo": False}
FONT = "system-ui, -apple-system, 'Segoe UI', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"


@dataclass(frozen=True)
class Theme:
    page: str
    landscape: tuple[str, ...]
    line: str
    muted: str
    mark: str
    runs: tuple[str, ...]
    basins: tuple[str, ...]


THEMES: dict[ThemeName, Theme] = {
    "light": Theme(
        "#FFFFFF", ("#C3D6E5", "#DCE7EF", "#EFF3F5", "#FCFBF7"), "rgba(127,154,176,0.6)", "#55697C", "#1F2933",
        ("#22262B", "#C44E00", "#00806A", "#6A3FD0", "#0B66C3", "#C2186B", "#806600", "#7A4A32"),
        ("#7FB8E6", "#F5BC6B", "#7CCFB4", "#D7A0D8", "#E8DE7A", "#F09E8C", "#A8A6EE", "#B5D67F"),
    ),
    "dark": Theme(
        "#11161D", ("#0C1420", "#172536", "#243447", "#334457"), "rgba(109,132,155,0.6)", "#9AABBD", "#E8EDF2",
        ("#FFFFFF", "#FFA033", "#14B08E", "#A58AFF", "#56B4F9", "#FF7FB6", "#E3D04F", "#C9A188"),
        ("#2F6FA3", "#A06F22", "#23806A", "#87508A", "#857D24", "#A3503F", "#5856AD", "#5C7F2A"),
    ),
}  # fmt: skip


def run_colors(scene: Scene) -> list[int]:
    """Indices into a theme's runs. The four first optimizers keep their own colours in every scene."""
    names = [run.optimizer for run in scene.runs]
    own = {i: run.color for i, run in enumerate(scene.runs) if run.color is not None}
    for color, name in enumerate(RACERS):
        if name in names and color not in own.values():
            own.setdefault(names.index(name), color)
    spare = iter([i for i in (4, 5, 6, 7, 3, 2, 1, 0) if i not in own.values()] + list(range(8)) * 2)
    return [own[i] if i in own else next(spare) for i in range(len(names))]


def run_titles(scene: Scene) -> list[str]:
    titles = [run.label or str(Message(f"optimizer.{run.optimizer or 'rule'}.title")) for run in scene.runs]
    numbers = [titles[: i + 1].count(title) for i, title in enumerate(titles)]
    return [f"{title} {n}" if titles.count(title) > 1 else title for title, n in zip(titles, numbers, strict=True)]


def inert(text: str) -> str:
    """Plotly reads names as markup, templates and TeX."""
    return "".join(f"&#{ord(character)};" if character in "&<>%$" else character for character in text)


def packed(values: Floats, dtype: str = "f8") -> dict[str, str]:
    """Without the shape, Plotly silently draws the wrong contour."""
    data = base64.b64encode(np.ascontiguousarray(values, f"<{dtype}").data).decode()
    return {"dtype": dtype, "bdata": data, "shape": ",".join(map(str, values.shape))}
