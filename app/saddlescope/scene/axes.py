"""Which of a formula's names are its axes."""

import re
from collections.abc import Collection

from saddlescope.errors import InputError
from saddlescope.formula.parser import ARITIES, function_named
from saddlescope.formula.reader import Formula, lost_its_powers
from saddlescope.formula.simplify import CONSTANTS


def _natural(name: str) -> list[str | int]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d{1,9})", name))]


def _likeliest(names: list[str]) -> list[str]:
    """Of a, w1 and w2, the weights are the axes."""
    two = sorted(names, key=lambda name: (not name.startswith(("w", "theta")), name != "b", _natural(name)))[:2]
    return two if two[1:] == ["b"] and two[0].startswith("w") else sorted(two, key=_natural)


def default_axes(formula: Formula, taken: Collection[str], dimension: int | None, *, of_data: bool) -> tuple[str, ...]:
    """`taken` are the constants and columns. `dimension` is known where a start or a view was given."""
    free = [name for name in formula.names if name not in taken]
    if formula.heading and not of_data:
        axes = [name for name in formula.heading if name not in taken][:2]
    elif not of_data and (
        not free or lost_its_powers(free) or any(re.fullmatch("[a-zA-Z]?[xy]+", name) for name in formula.names)
    ):
        axes = [name for name in "xy" if name not in taken]
        axes = axes if dimension != 1 else sorted(axes, key=lambda name: name not in free)
    elif of_data and any(re.fullmatch("[A-Z]_?[a-z]+", name) for name in free):  # as Vmax and Km
        axes = sorted(free, key=formula.names.__getitem__)[:2]
    elif of_data and sorted(free) == ["B", "W"]:
        axes = ["W", "B"]
    else:
        axes = _likeliest(free)
    spare = [name for name in (*_likeliest(free), *("bwuv" if of_data or "w" in axes else "yxuv")) if name not in taken]
    return tuple(dict.fromkeys([*axes, *spare]))[: dimension or len(axes) or 2]


def check_axes(axes: tuple[str, ...], taken: Collection[str]) -> None:
    for name in axes:
        reserved = name in CONSTANTS or name in taken or function_named(name, ARITIES)
        if reserved or axes.count(name) > 1 or not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
            raise InputError("bad_axis", field="axes", name=name[:40])
