"""Users' files: a table's columns, and the runs that it records."""

from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field

from saddlescope.api.operations import checked
from saddlescope.scene.parts import ShortText
from saddlescope.tables.recordings import Recordings, read_recordings
from saddlescope.tables.table import Choices, Mark, Table

if TYPE_CHECKING:
    from saddlescope.tables.columns import Labelled


def _split(value: object) -> object:
    return [part for part in value.split(",") if part] if isinstance(value, str) else value


ColumnNumber = Annotated[int, Field(ge=0, description="The number of a numeric column, from 0.")]
Header = Annotated[int | None, Field(ge=0, description="The header's line, from 1; or 0 for none.")]
Swap = Annotated[bool | None, Field(description="Whether the series run across, each in a row.")]
Numbers = Annotated[
    tuple[int, ...], Field(max_length=1_000, description="From 1, with commas between."), BeforeValidator(_split)
]


def _read(content: bytes, choices: Choices) -> "Labelled":
    from saddlescope.tables.columns import read_columns  # its readers take half a second to import

    return read_columns(content, choices)


@checked
def read_table(
    content: bytes,
    decimal: Mark | None = None,
    *,
    swap: Swap = None,
    header: Header = None,
    keep: Numbers = (),
    drop: Numbers = (),
    numbers: Numbers = (),
    labels: Numbers = (),
) -> Table:
    """The numeric columns of a file or of pasted text, and how it was read. The options correct the reading.

    `decimal` settles whether 1,234 is a thousand or one. `keep` and `drop` are lines; `numbers` and `labels` columns.
    """
    choices = Choices(decimal=decimal, swap=swap, header=header, keep=keep, drop=drop, numbers=numbers, labels=labels)
    return _read(content, choices).table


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
    swap: Swap = None,
    header: Header = None,
    keep: Numbers = (),
    drop: Numbers = (),
    numbers: Numbers = (),
    labels: Numbers = (),
) -> Recordings:
    """The runs in a table of steps, for a scene whose axes are `across` and `up`. `x` and `y` choose their columns."""
    choices = Choices(decimal=decimal, swap=swap, header=header, keep=keep, drop=drop, numbers=numbers, labels=labels)
    read = _read(content, choices)
    words = {name: cells.fill_null("").str.slice(0, 200).to_list() for name, cells in read.labels.items()}
    return read_recordings(read.table, words, {across: x} if up is None else {across: x, up: y}, own_loss=own_loss)
