"""Round numbers for a scale that is not even."""

import math
import re
from itertools import pairwise

import numpy as np

from saddlescope.arrays import Floats

_LEAST_GAP = 0.6
"""Between two ticks, as a share of the usual one."""


def _roundest(low: float, high: float) -> float:
    """The number between the two that is a multiple of the largest of the units 1, 2, 5, 10, 20, ..."""
    if low <= 0 <= high:
        return 0.0
    first = math.floor(math.log10(max(abs(low), abs(high))))
    units = (digit * 10.0**power for power in range(first, max(first - 15, -320), -1) for digit in (5, 2, 1))
    return next((math.ceil(low / unit) * unit for unit in units if math.ceil(low / unit) * unit <= high), low)


def round_ticks(places: Floats, values: Floats, count: int) -> Floats:
    """At most `count` values that stand about evenly along a scale, which is a rising table of places and values."""
    edges = np.interp(np.linspace(places[0], places[-1], count + 1), places, values).tolist()
    ticks: list[float] = []
    for tick in (_roundest(low, high) for low, high in pairwise(edges)):
        gap = np.ptp(np.interp([*ticks[-1:], tick], values, places)) * count / np.ptp(places)
        if not ticks or gap > _LEAST_GAP:
            ticks.append(tick)
    return np.array(ticks)


def _text(value: float, digits: int) -> str:
    plain, scientific = f"{value:.{digits}g}", re.sub(r"\.?0*e\+?(-?)0*", r"e\1", f"{value:.{digits - 1}e}")
    shorter = scientific if "e" in plain or (len(plain) > 5 and len(scientific) < len(plain)) else plain
    return shorter.replace("-", "−")


def tick_texts(values: Floats) -> list[str]:
    """Without the digits that only show rounding, unless the ticks differ in no others."""
    texts = [_text(value, 15) for value in values]
    return texts if len(set(texts)) == len(texts) else [_text(value, 17) for value in values]
