"""A column of dates, as days."""

from typing import NamedTuple

import numpy as np
import polars as pl

from saddlescope.arrays import Floats

_YEAR_FIRST = r"^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?$"
_SECONDS_A_DAY = 86_400


class Days(NamedTuple):
    since: str
    values: Floats


def are_dates(cells: pl.Series) -> bool:
    """With the year first. In any other order, the day and the month can't be told apart."""
    known = cells.drop_nulls()
    return len(known) > 0 and bool(
        known.head(10).str.contains(_YEAR_FIRST).all() and known.str.contains(_YEAR_FIRST).all()
    )


def as_days(cells: pl.Series) -> Days | None:
    """Since the earliest. None if one of them is no day of the calendar."""
    text = (
        cells.str.replace(_YEAR_FIRST, "$1-$2-$3 ${4}:${5}:${6}").str.replace(" ::$", " 0:00:").str.replace(":$", ":00")
    )
    times = text.str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False)
    if times.null_count() > cells.null_count():
        return None
    seconds = times.dt.epoch("s").cast(pl.Float64).to_numpy()
    return Days(cells[int(np.nanargmin(seconds))], (seconds - np.nanmin(seconds)) / _SECONDS_A_DAY)
