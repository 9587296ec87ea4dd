"""Fewer steps of a long run, with its spikes kept."""

import numpy as np

from saddlescope.arrays import Floats, Integers


def thinned(series: list[Floats], most: int) -> Integers | None:
    """At most `most` steps: the first ones, and every later stretch's extremes in each series. None for all."""
    count = len(series[0])
    if count <= most:
        return None
    head = most // 4
    width = -(-(count - head) // max(1, (most - head - 2) // (2 * len(series)) - 1))
    body = head + (count - head) // width * width
    kept = [np.arange(head), np.array([count - 1])]
    for values in series:
        for first, stretches in ((head, values[head:body].reshape(-1, width)), (body, values[None, body:])):
            if stretches.size:
                offsets = first + width * np.arange(len(stretches))
                kept += [offsets + stretches.argmin(axis=1), offsets + stretches.argmax(axis=1)]
    return np.unique(np.concatenate(kept))
