"""Layers for critical points, curves and flat regions, and for single points that matter."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical.results import CriticalSet, Kind, Lowest, places_of
from saddlescope.pictures.frame import Frame, joined
from saddlescope.pictures.layers import Beside, Dash, Label, Layer, Lines, Marks, Regions, Symbol
from saddlescope.surfaces.surface import Point, View, within
from saddlescope.text import Message

_DASHES: dict[Kind, Dash] = {"minimum": "solid", "maximum": "dash", "saddle": "dot", "unknown": "dashdot"}
_SIZE, _SMALLEST_SIZE = 10.0, 3.5
_ROOMY_POINTS = 70
"""More points than this get smaller marks."""
_LOWEST_SIZE = 17.0
_FEW_CURVES, _FEW_BOXES = 12, 20
_MOST_POINTERS, _MOST_TRIED_POINTERS = 8, 4
"""With more points beyond the view, proved or found by trial, arrows to the nearest would say nothing."""


def mark(
    name: str, place: Point, loss: float, *, symbol: Symbol, size: float, color: str = "mark", legend: Message | None
) -> Marks:
    """One mark at a point of the surface."""
    x, y = np.array([place[0]]), np.array([place[1] if len(place) > 1 else loss])
    return Marks(name=name, x=x, y=y, loss=np.array([loss]), symbol=symbol, size=size, color=color, legend=legend)


def _boxes(listed: Floats, frame: Frame, least: float = 0.0) -> Floats:
    """Boxes of the view as boxes of the picture, each at least the share `least` of it wide and high."""
    if not frame.planar:
        listed = np.column_stack([listed, np.tile(frame.full_height(), (len(listed), 1))])
    lows, highs = listed[:, ::2], listed[:, 1::2]
    missing = np.maximum(0, least * frame.unit - (highs - lows)) / 2
    return np.stack([lows - missing, highs + missing], axis=-1).reshape(-1, 4)


def _flat_layers(flat: Floats, frame: Frame) -> list[Layer]:
    boxes = _boxes(flat, frame)
    x0, x1, y0, y1 = max(boxes, key=lambda box: (box[1] - box[0]) / frame.unit[0] * (box[3] - box[2]) / frame.unit[1])
    return [
        Regions(name="flat", boxes=boxes, color="muted", opacity=0.14),
        Label(name="flat label", x=(x0 + x1) / 2, y=(y0 + y1) / 2, text=str(Message("page.flat")), color="muted"),
    ]


def _seems_to_go_on(found: CriticalSet, view: View, extent: View) -> bool:
    """Whether the extra ground may hold unmarked points: a known one lies there, or the next in a row would."""
    if found.everywhere or len(found.points) < 2:
        return False
    places = places_of(found.points, 2)
    onward = []
    for way in np.vstack([np.eye(2), -np.eye(2)]):
        outermost = places[np.argmax(places @ way)]
        onward.append(outermost + way * np.partition(np.linalg.norm(places - outermost, axis=1), 1)[1])
    tried = np.vstack([places, onward])
    return bool((within(extent, tried) & ~within(view, tried, 1e-6)).any())


def margin_layers(found: CriticalSet, view: View, extent: View, *, listed: bool) -> list[Layer]:
    """The view's outline and a veil around it: while the points are `listed`, or where they seem to go on."""
    goes_on = extent != view and _seems_to_go_on(found, view, extent)
    if extent == view or not (listed or goes_on):
        return []
    (x0, x1, y0, y1), (left, right, bottom, top) = view, extent
    around = np.array([[left, x0, bottom, top], [x1, right, bottom, top], [x0, x1, bottom, y0], [x0, x1, y1, top]])
    x, y = np.array([[x0, x1, x1, x0, x0], [y0, y0, y1, y1, y0]])
    side: Beside = "bottom right" if right > x1 else "top left"
    note = Label(name="margin label", x=x1, y=y1, text=str(Message("page.unsearched")), color="muted", side=side)
    return [
        Regions(name="margin", boxes=around, color="page", opacity=0.38),
        Lines(name="view", x=x, y=y, width=1.0, color="muted", opacity=0.8),
        *([note] if goes_on else []),
    ]


def _shared(found: CriticalSet, lowest: Lowest) -> bool:
    """Whether a whole curve or region may be as low, so that a mark at one place would mislead."""
    highest = max((abs(curve.loss) for curve in found.curves), default=0.0)
    return len(found.flat) > 0 or any(curve.loss <= lowest.loss + 1e-9 * (1 + highest) for curve in found.curves)


def critical_layers(found: CriticalSet, frame: Callable[[], Frame], *, classed: bool, undecided: bool) -> list[Layer]:
    """`frame` is called only for regions. Unless `classed`, the legend doesn't call the points unclassed."""
    layers = _flat_layers(found.flat, frame()) if len(found.flat) else []
    if undecided and len(found.undecided):
        boxes = _boxes(found.undecided, frame(), least=0.05 if len(found.undecided) < _FEW_BOXES else 0.007)
        layers.append(Regions(name="undecided", boxes=boxes, color="alarm", opacity=0.4))
    for kind in get_args(Kind):
        if curves := [np.column_stack([curve.x, curve.y]) for curve in found.curves if curve.kind == kind]:
            x, y = joined(curves)
            width = 2.2 if len(found.curves) <= _FEW_CURVES else 1.0
            legend = Message(f"curve.{kind}")
            if kind == "minimum":
                layers.append(Lines(name="minimum curves' edge", x=x, y=y, width=width + 1.8, color="casing"))
            lines = Lines(name=f"{kind} curves", x=x, y=y, width=width, dash=_DASHES[kind], legend=legend)
            layers.append(replace(lines, color="minimum") if kind == "minimum" else lines)
    if (lowest := found.lowest) and lowest.bound is not None and not _shared(found, lowest):
        legend = Message("page.lowest_point")
        layers.append(mark("lowest", lowest.place, lowest.loss, symbol="lowest", size=_LOWEST_SIZE, legend=legend))
    for kind in get_args(Kind):
        if points := [point for point in found.points if point.kind == kind]:
            x, y, loss = np.array([(p.x, p.loss if p.y is None else p.y, p.loss) for p in points]).T
            size = float(np.clip(_SIZE * np.sqrt(_ROOMY_POINTS / len(found.points)), _SMALLEST_SIZE, _SIZE))
            legend = Message(f"kind.{kind}") if classed else Message("page.critical_point")
            marks = Marks(name=f"{kind} points", x=x, y=y, loss=loss, symbol=kind, size=size, legend=legend)
            layers.append(replace(marks, color="minimum", edge="casing") if kind == "minimum" else marks)
    return layers


def pointer_places(found: CriticalSet, frame: Callable[[], Frame]) -> Floats:
    """For the nearest points beyond the view: where a line to each, from the middle, is about to leave the picture."""
    few = len(found.outside) <= (_MOST_POINTERS if found.everywhere else _MOST_TRIED_POINTERS)
    wanted = found.outside if few else found.outside[: 0 if found.points else 2]
    if not wanted:
        return np.empty((0, 2))
    edges = np.reshape(frame().edges, (2, 2))
    middle, room = edges.mean(axis=1), np.ptp(edges, axis=1) / 2 - 0.022 * frame().unit
    ways = _ways(found, len(wanted), middle)
    return np.asarray(middle + ways / (abs(ways) / room).max(axis=1, keepdims=True))


def _ways(found: CriticalSet, count: int, middle: Floats) -> Floats:
    places = places_of(found.outside[:count], len(found.outside[0].place))
    return np.column_stack(
        [places[:, 0] - middle[0], places[:, 1] - middle[1] if places.shape[1] > 1 else np.zeros(count)]
    )


def pointer_layers(found: CriticalSet, places: Floats, frame: Frame) -> list[Layer]:
    half = frame.scaled(_ways(found, len(places), np.reshape(frame.edges, (2, 2)).mean(axis=1)), 0.016)
    x, y = frame.arrows(places - half, places + half, head=0.028)
    return [Lines(name="pointers", x=x, y=y, width=2.6, legend=Message("page.beyond_view"))]
