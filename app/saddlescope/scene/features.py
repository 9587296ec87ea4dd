"""Rows of several features. As tuples of floats, a table of images would take gigabytes and seconds to check."""

from typing import Any

import numpy as np
from pydantic_core import core_schema

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.errors import InputError
from saddlescope.optimize.trajectory import FARTHEST


def has_rows(given: Any) -> bool:
    """Whether it is a table, and not one column."""
    if isinstance(given, list | tuple):
        return bool(given) and isinstance(given[0], list | tuple | np.ndarray)
    return isinstance(given, Features) or getattr(given, "ndim", 0) >= 2


class Features:
    """A checked table that can't be changed. It reads as a list of rows, and numpy takes it as an array."""

    def __init__(self, given: Any) -> None:
        widths = (
            [len(row) if hasattr(row, "__len__") else 1 for row in given] if isinstance(given, list | tuple) else []
        )
        if uneven := next((i for i, width in enumerate(widths) if width != widths[0]), None):
            raise InputError("uneven_rows", row=uneven + 1, given=widths[uneven], wanted=widths[0])
        rows, width = (len(widths), widths[0]) if widths else np.shape(given)[:2]
        if not (0 < rows <= limits.ROWS and 0 < width <= limits.FEATURES and rows * width <= limits.CELLS):
            raise InputError("features_size", rows=limits.ROWS, features=limits.FEATURES, cells=limits.CELLS)
        try:
            self._values: Floats = np.array(given, float).reshape(rows, width)
        except (TypeError, ValueError, OverflowError):
            raise InputError("features_type") from None
        if not -FARTHEST <= self._values.min() <= self._values.max() <= FARTHEST:
            row, column = np.argwhere(~(abs(self._values) <= FARTHEST))[0].tolist()
            raise InputError("feature_value", row=row + 1, column=column + 1)
        self._values.flags.writeable = False

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self._values, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, row: int) -> tuple[float, ...]:
        return tuple(self._values[row].tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Features) and np.array_equal(self._values, other._values)

    def __hash__(self) -> int:
        return hash((self._values.shape, self[0]))

    def __repr__(self) -> str:
        return "<{} rows of {} features>".format(*self._values.shape)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        rows = core_schema.list_schema(core_schema.list_schema(core_schema.float_schema()))
        return core_schema.no_info_plain_validator_function(
            lambda given: given if isinstance(given, cls) else cls(given),
            json_schema_input_schema=rows,
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda features: features._values.tolist(), return_schema=rows
            ),
        )
