"""The names by which a graph reads rows of data. Typed names can't hold an @."""

from saddlescope.formula.graph import named

INPUT, TARGET = COLUMNS = named("@input"), named("@target")
FIRST_ROW, ROW_COUNT = named("@first_row"), named("@row_count")
"""The batch that a `sum` runs over."""
