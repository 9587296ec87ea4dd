"""Array types that also describe themselves in the OpenAPI document."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema


def _described_as(shape: Any) -> GetPydanticSchema:
    return GetPydanticSchema(lambda _, handler: handler(shape))


Floats = Annotated[NDArray[np.float64], _described_as(list[float | None])]
FloatRows = Annotated[NDArray[np.float64], _described_as(list[list[float | None]])]
Integers = Annotated[NDArray[np.integer[Any]], _described_as(list[int])]
IntegerRows = Annotated[NDArray[np.integer[Any]], _described_as(list[list[int]])]
Mask = NDArray[np.bool_]
