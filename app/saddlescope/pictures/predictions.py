"""What a model or a network predicts, beside its rows. Each picture has its own axes, which are not the surface's."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from saddlescope.arrays import Finite, Floats
from saddlescope.networks.passes import probabilities
from saddlescope.pictures.fields import BASIN_COLORS
from saddlescope.pictures.layers import Image, Label, Layer, Lines, Marks, Tint
from saddlescope.surfaces.rows import Rows, Split
from saddlescope.surfaces.surface import View, lattice
from saddlescope.text import Message

Predictor = Callable[[Floats], Floats]
"""From raw features, a row for each, to outputs, a row for each. For classes these are logits."""

_SHOWN_ROWS, _CURVE_POINTS, _SIDE, _SHADES = 400, 161, 72, 8
_DIGITS_ACROSS, _DIGITS_DOWN, _DIGIT_WIDTH, _DIGIT_HEIGHT = 8, 3, 10, 14
_FEW_ROWS, _MOST_COUNTED_CLASSES = 20, 12
BEST_COLOR = "basin0"


@dataclass(frozen=True)
class Prediction:
    kind: Literal["curve", "boundary", "digits", "confusion", "agreement"]
    view: tuple[Finite, ...]
    layers: list[Layer]
    caption: Message


def _edges(values: Floats, margin: float) -> tuple[float, float]:
    room = margin * np.ptp(values) or abs(values[0]) / 2 or 1.0
    return float(values.min() - room), float(values.max() + room)


def _shown(rows: Split) -> Iterator[tuple[Floats, Floats, bool]]:
    """The features and targets of some rows of each part, and whether they are held out."""
    count = sum(len(part) for part in rows if part)
    for held_out, part in enumerate(rows):
        if part:  # at random, since evenly spaced rows can all be of one class
            some = np.random.RandomState(0).permutation(len(part))[: -(-_SHOWN_ROWS * len(part) // count)]
            yield part.features[:, some], part.y[some], bool(held_out)


def _dots(name: str, x: Floats, y: Floats, color: str, *, held_out: bool) -> Marks:
    symbol: Literal["unknown", "minimum"] = "unknown" if held_out else "minimum"
    return Marks(
        name=f"{name} {held_out}", x=x, y=y, loss=0 * x, symbol=symbol, size=5 if len(x) > _FEW_ROWS else 7, color=color
    )


def _all(rows: Split, column: Callable[[Rows], Floats]) -> Floats:
    return np.concatenate([column(part) for part in rows if part])


def curves(rows: Split, predictors: Mapping[str, Predictor], *, classifies: bool) -> Prediction:
    """One for each colour. With two classes it is the probability of the second."""
    view = *_edges(_all(rows, lambda part: part.x), 0.08), *_edges(_all(rows, lambda part: part.y), 0.2)
    x = np.linspace(*view[:2], _CURVE_POINTS)
    layers: list[Layer] = []
    for color, predict in predictors.items():
        y = probabilities(predict(x[None]))[1] if classifies else predict(x[None])[0]
        layers.append(Lines(name=color, x=x, y=y, width=6 if color == BEST_COLOR else 2, color=color))
    layers += [_dots("rows", own[0], y, "muted", held_out=held) for own, y, held in _shown(rows)]
    return Prediction("curve", view, layers, Message("page.shows_curve"))


def boundary(rows: Split, predict: Predictor) -> Prediction:
    """The likeliest class, paler where it is less sure. With one feature, a row's height is its class."""
    planar = len(rows.training.features) == 2
    across, up = _all(rows, lambda part: part.x), _all(rows, lambda part: part.features[1] if planar else part.y)
    view: View = (*_edges(across, 0.08), *_edges(up, 0.08))
    chances = np.nan_to_num(probabilities(predict(lattice(view, _SIDE)[1].T[: 1 + planar])))
    sureness = (chances.max(axis=0) * len(chances) - 1) / (len(chances) - 1)
    cells = chances.argmax(axis=0) % BASIN_COLORS * _SHADES + np.clip(sureness * _SHADES, 0, _SHADES - 1).astype(int)
    palette = [
        Tint(f"basin{i}", 0.6 * (shade + 0.5) / _SHADES) for i in range(BASIN_COLORS) for shade in range(_SHADES)
    ]
    caption, box = Message("page.shows_boundary"), (view[0], view[1], view[2], view[3])
    layers: list[Layer] = [
        Image(name="classes", box=box, cells=cells.reshape(_SIDE, -1), palette=palette, caption=caption)
    ]
    for features, y, held_out in _shown(rows):
        for label in np.unique(y.round()):
            own, color = y.round() == label, f"class{int(label) % BASIN_COLORS}"
            height = features[1] if planar else y
            layers.append(_dots(f"class {label}", features[0, own], height[own], color, held_out=held_out))
    return Prediction("boundary", view, layers, caption)


def wrong_digits(rows: Rows, guesses: Floats, *, held_out: bool) -> Prediction:
    """Each image has its true digit and the guess under it."""
    wrong, (width, height) = np.flatnonzero(guesses != rows.y), (_DIGIT_WIDTH, _DIGIT_HEIGHT)
    cells, labels = np.zeros((_DIGITS_DOWN * height, _DIGITS_ACROSS * width), int), list[Layer]()
    for i, row in enumerate(wrong[: _DIGITS_ACROSS * _DIGITS_DOWN]):
        left, top = i % _DIGITS_ACROSS * width + 1, len(cells) - i // _DIGITS_ACROSS * height - 1
        cells[top - 8 : top, left : left + 8] = 1 + np.rint(15 * rows.features[:, row].clip(0, 1)).reshape(8, 8)[::-1]
        labels.append(Label(name=str(i), x=left + 3.5, y=top - 11, text=f"{rows.y[row]:.0f}→{guesses[row]:.0f}"))
    key = "page.shows_held_out_digits" if held_out else "page.shows_digits"
    caption, box = Message(key, count=len(wrong), rows=len(rows)), (0, cells.shape[1] - 1, 0, len(cells) - 1)
    palette = [Tint("mark", strength) for strength in (0.0, *np.linspace(0.06, 1, 16).tolist())]
    image = Image(name="digits", box=box, cells=cells, palette=palette, caption=caption)
    return Prediction("digits", (-0.5, box[1] + 0.5, -0.5, box[3] + 0.5), [image, *labels], caption)


def confusion(rows: Rows, guesses: Floats, classes: int, *, held_out: bool) -> Prediction:
    """How many rows of each class are taken for each."""
    counts = np.zeros((classes, classes), int)
    np.add.at(counts, (guesses.astype(int), rows.y.round().astype(int)), 1)
    shades = np.ceil(_SHADES * counts / counts.max()).astype(int) + (_SHADES + 1) * (1 - np.eye(classes, dtype=int))
    palette = [Tint(color, shade / _SHADES) for color in ("basin2", "basin5") for shade in range(_SHADES + 1)]
    caption, last = Message("page.shows_held_out_confusion" if held_out else "page.shows_confusion"), classes - 1
    layers: list[Layer] = [Image(name="counts", box=(0, last, 0, last), cells=shades, palette=palette, caption=caption)]
    for guess, true in np.argwhere(counts * (classes <= _MOST_COUNTED_CLASSES)).tolist():
        layers.append(Label(name=f"{guess} {true}", x=true, y=guess, text=str(counts[guess, true])))
    return Prediction("confusion", (-0.5, last + 0.5) * 2, layers, caption)


def agreement(rows: Split, predict: Predictor, color: str) -> Prediction:
    """Each row's prediction against its target."""
    edges = _edges(_all(rows, lambda part: part.y), 0.15)
    layers: list[Layer] = [
        Lines(name="equal", x=np.array(edges), y=np.array(edges), width=1, color="muted", dash="dash")
    ]
    layers += [_dots("rows", y, predict(features)[0], color, held_out=held) for features, y, held in _shown(rows)]
    return Prediction("agreement", edges * 2, layers, Message("page.shows_agreement"))
