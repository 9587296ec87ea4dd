"""Users' files: a table's columns, and the runs that it records."""

from typing import Annotated

from pydantic import Field

from saddlescope.api.operations import checked
from saddlescope.scene.parts import ShortText
from saddlescope.tables.cells import Mark
from saddlescope.tables.columns import Table, read_columns
from saddlescope.tables.recordings import Recordings, read_recordings

ColumnNumber = Annotated[int, Field(ge=0, description="The number of a numeric column, from 0.")]


@checked
def read_table(content: bytes, decimal: Mark | None = None) -> Table:
    """The numeric columns of a CSV, TSV or xlsx file. `decimal` settles whether 1,234 is a thousand or one."""
    return read_columns(content, decimal, with_labels=False)


@checked
def recorded_runs(
    content: bytes,
    *,
    across: ShortText = "x",
    up: Annotated[ShortText | None, Field(description="Leave it out for a scene with one parameter.")] = None,
    x: ColumnNumber | None = None,
    y: ColumnNumber | None = None,
    own_loss: bool = True,
    decimal: Mark | None = None,
) -> Recordings:
    """The runs in a table of steps, for a scene whose axes are `across` and `up`. `x` and `y` choose their columns."""
    axes = {across: x} if up is None else {across: x, up: y}
    return read_recordings(read_columns(content, decimal, with_labels=True), axes, own_loss=own_loss)
