"""How many digits a fit needs. With years as x, (6.32, -12700) is a different line from (6.3152, -12703.4)."""

from collections.abc import Callable

import numpy as np

from saddlescope.arrays import Floats, rounded
from saddlescope.fitting.problem import Problem
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.surface import Point

MOST_DIGITS = 15
_ROWS = 64
_UNSEEN = 2e-4
"""A curve that moves by less than this share of its height has not moved."""


def _rounded(place: Floats, digits: int) -> Point:
    return tuple(rounded(each, digits) for each in place)


def faithful_digits(curve_with: Callable[[int], Floats], fewest: int) -> int:
    """The fewest from which on the curve is the one with all of them."""
    with np.errstate(all="ignore"):
        exact = curve_with(MOST_DIGITS + 2)
        tolerance = _UNSEEN * (np.ptp(exact) or abs(exact).max())
        return next(
            (n for n in range(fewest, MOST_DIGITS) if not abs(curve_with(n) - exact).max() > tolerance), MOST_DIGITS
        )


def digits_for(surface: FormulaSurface, place: Floats, fewest: int) -> int:
    """For the coordinates of a place on the surface of a fit."""
    problem = Problem.of(surface).strided(_ROWS)
    return faithful_digits(lambda digits: problem.predictions(np.array([_rounded(place, digits)]))[0], fewest)


def plain_place(surface: FormulaSurface, place: Floats, fewest: int) -> Point:
    """With those digits, and with 0 for rounding noise."""
    with np.errstate(all="ignore"):
        place = Problem.of(surface).strided(_ROWS).with_zeros(place)
    return _rounded(place, digits_for(surface, place, fewest))
