"""Number and array types that also describe themselves in the OpenAPI document.

In a reply, a number that is not finite is null. The `Finite` types promise that there is no such number.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema, WithJsonSchema


def _described_as(shape: Any) -> GetPydanticSchema:
    return GetPydanticSchema(lambda _, handler: handler(shape))


Finite = Annotated[float, WithJsonSchema({"type": "number", "format": "double"})]
FiniteFloats = Annotated[NDArray[np.float64], _described_as(list[Finite])]
FiniteRows = Annotated[NDArray[np.float64], _described_as(list[list[Finite]])]
Floats = Annotated[NDArray[np.float64], _described_as(list[float | None])]
FloatRows = Annotated[NDArray[np.float64], _described_as(list[list[float | None]])]
Integers = Annotated[NDArray[np.integer[Any]], _described_as(list[int])]
IntegerRows = Annotated[NDArray[np.integer[Any]], _described_as(list[list[int]])]
Mask = NDArray[np.bool_]


def rounded(value: float, digits: int) -> float:
    """To a number of significant digits."""
    return float(f"{value:.{digits}g}")


def evenly_spaced(count: int, most: float) -> Integers:
    """At most so many indices of a list, with its first and its last."""
    return np.linspace(0, count - 1, min(int(most), count)).round().astype(int)
