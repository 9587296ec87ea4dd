"""A chart of the runs' progress, as data. The page draws it on a canvas, and `plots/` for exports."""

from dataclasses import dataclass

import numpy as np

from saddlescope.arrays import Finite, Floats, Integers
from saddlescope.pictures.layers import Dash
from saddlescope.text import Message

_WIDE = 100
"""Positive values that span this factor get a logarithmic axis."""
_MOST_DECADES = 32
_FLIGHT = 1e3
"""A run that rises to this many times its first value leaves the chart, and doesn't flatten the others."""
_MARGIN = 0.06


@dataclass(frozen=True, kw_only=True)
class ChartLine:
    """One line of a chart."""

    run: int
    legend: str
    color: str
    dash: Dash
    steps: Integers
    x: Floats
    y: Floats
    note: str = ""
    """The minimum that it is measured from, and its observed rate."""
    guide: bool = False
    """It is only there to compare with, as 2/lr is."""


@dataclass(frozen=True)
class Scale:
    low: Finite
    high: Finite
    log: bool = False
    whole: bool = False
    """It counts, so its ticks are whole numbers."""


@dataclass(frozen=True, kw_only=True)
class Chart:
    title: Message
    dotted: Message | None
    """What its guides are."""
    across: Message
    x: Scale
    y: Scale
    lines: list[ChartLine]
    missing: Message | None
    """Why some runs have no line."""


def scale_for(lines: list[Floats], log: bool | None) -> Scale:
    """Without `log`, it is logarithmic if the values are positive and far apart."""
    lines = [line[np.isfinite(line)] for line in lines]
    values = np.concatenate([np.empty(0), *lines])
    steady = [line for line in lines if len(line) and abs(line).max() <= _FLIGHT * abs(line[0])]
    if steady:
        values = np.concatenate([*steady, *(line[:2] for line in lines)])
    values = np.clip(values, -1e300, 1e300)
    positive = values[values > 0]
    if len(positive) and (log or (log is None and values.min() >= 0 and values.max() > _WIDE * positive.min())):
        return Scale(
            max(positive.min(), positive.max() / 10.0**_MOST_DECADES, 1e-300) / 1.5, 1.5 * positive.max(), True
        )
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    room = (high - low) * _MARGIN if high - low > 1e-13 * abs(high) else abs(high) / 2 or 1.0
    return Scale(low - room, high + room)
