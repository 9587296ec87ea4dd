"""The six kinds of layer.

Places are in the units of the axes; with one parameter, y is the loss. Colours are names in a theme's `colors`,
and widths and sizes are in pixels.
"""

from dataclasses import dataclass
from typing import Literal

from saddlescope.analysis.thinning import Samples
from saddlescope.analysis.verdicts import Verdict
from saddlescope.arrays import Finite, FiniteRows, Floats, IntegerRows
from saddlescope.text import Message

Symbol = Literal["minimum", "maximum", "saddle", "unknown", "lowest", "start", "selection"]
Dash = Literal["solid", "dash", "dot", "dashdot"]
Beside = Literal["right", "top right", "top", "top left", "left", "bottom left", "bottom", "bottom right", "centre"]
"""The first eight go once around."""


@dataclass(frozen=True, kw_only=True)
class _Common:
    name: str
    """No two layers of a pane have the same."""
    color: str = "mark"
    opacity: Finite = 1.0
    legend: Message | str | None = None
    panes: tuple[int, ...] = (0, 1)
    """Where it is drawn. There is a pane 1 only when two maps stand side by side."""


@dataclass(frozen=True, kw_only=True)
class Marks(_Common):
    kind: Literal["marks"] = "marks"
    x: Floats
    y: Floats
    loss: Floats
    symbol: Symbol
    size: Finite
    edge: str = "page"
    """The colour around a filled symbol."""


@dataclass(frozen=True, kw_only=True)
class Lines(_Common):
    """Curves, contours and arrows. A NaN ends one line and begins the next."""

    kind: Literal["lines"] = "lines"
    x: Floats
    y: Floats
    width: Finite
    dash: Dash = "solid"


@dataclass(frozen=True, kw_only=True)
class Regions(_Common):
    kind: Literal["regions"] = "regions"
    boxes: FiniteRows
    """Each is x0, x1, y0, y1."""


@dataclass(frozen=True, kw_only=True)
class Label(_Common):
    kind: Literal["label"] = "label"
    x: float
    y: float
    text: str
    side: Beside = "centre"
    """Where the text stands, seen from its place."""


@dataclass(frozen=True)
class Tint:
    color: str
    strength: Finite = 1.0
    """At 0 it is the page's colour."""


@dataclass(frozen=True, kw_only=True)
class Image(_Common):
    """Coloured cells in place of the ground's shading. Of several images, only the last is drawn."""

    kind: Literal["image"] = "image"
    box: tuple[Finite, Finite, Finite, Finite]
    """The outer cells are centred on its edges. A single row of cells fills its height."""
    cells: IntegerRows
    """Indices into the palette. Row 0 is at the bottom."""
    palette: list[Tint]
    caption: Message


@dataclass(frozen=True, kw_only=True)
class Trail(_Common):
    """A run, which is drawn up to the playhead."""

    kind: Literal["trail"] = "trail"
    run: int
    samples: Samples
    verdict: Verdict | None
    dash: Dash = "solid"
    last_update: int
    """The last one that the inspector can explain. 0 if there is none, as in a recorded run."""
    labelled: bool
    """Whether its name and loss stand at its head, where there is no legend."""


Layer = Marks | Lines | Regions | Label | Image | Trail


def with_one_image(layers: list[Layer]) -> list[Layer]:
    covered = [layer.name for layer in layers if isinstance(layer, Image)]
    return [layer for layer in layers if not isinstance(layer, Image) or layer.name == covered[-1]]
