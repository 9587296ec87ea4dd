"""The names by which a graph reads rows of data. Typed names can't hold an @."""

from saddlescope import limits
from saddlescope.formula.graph import named

TARGET = named("@target")
INPUTS = tuple(named(f"@input{i + 1}") for i in range(limits.MODEL_FEATURES))
INPUT = INPUTS[0]
COLUMNS = (TARGET, *INPUTS)
"""In the order in which kernels find them."""
FIRST_ROW, ROW_COUNT = named("@first_row"), named("@row_count")
"""The batch that a `sum` runs over."""
