"""The runs that a table records: one row for each step, as the CSV export writes them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from saddlescope import limits
from saddlescope.arrays import FiniteFloats, Floats, Integers
from saddlescope.errors import InputError
from saddlescope.tables.headings import counts_rows, meaning
from saddlescope.tables.table import Table
from saddlescope.text import Message, spell


@dataclass(frozen=True)
class Recording:
    label: str | None
    x: FiniteFloats
    y: FiniteFloats | None
    loss: Floats | None


@dataclass(frozen=True)
class Recordings:
    runs: list[Recording]
    columns: list[int]
    """The one that was read for each axis."""
    has_loss: bool
    """Whether the table has a column of losses."""
    notes: list[Message]


def _numeric(table: Table) -> list[int]:
    """The columns that don't stand for two words."""
    roles = [heading.role for heading in table.reading.headings if heading.role != "labels"]
    return [i for i, role in enumerate(roles) if role == "numbers"]


def _with_meaning(table: Table, wanted: str) -> int | None:
    return next((i for i in _numeric(table) if meaning(table.columns[i].name) == wanted), None)


def _axis_columns(table: Table, axes: Mapping[str, int | None]) -> list[int]:
    """For each axis the chosen column, or the one of its name, or else the next that has no other meaning."""

    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", name).lower()

    names = [column.name for column in table.columns]
    known = [names.index(axis) if chosen is None and axis in names else chosen for axis, chosen in axes.items()]
    for place, axis in enumerate(axes):
        alike = [i for i, name in enumerate(names) if letters(name) == letters(axis) and i not in known]
        if known[place] is None and alike:
            known[place] = alike[0]
    spare = [i for i in _numeric(table) if i not in known and not meaning(names[i])]
    if len(spare) > known.count(None) and counts_rows(table.columns[spare[0]].values):
        del spare[0]  # row numbers
    spare.sort(key=lambda i: not re.search(r"\d\W?$", names[i]))  # w1 and w2 before any other column
    if len(spare) < known.count(None) or any(i is not None and i >= len(names) for i in known):
        raise InputError("too_few_columns", wanted=len(axes))
    return [spare.pop(0) if i is None else i for i in known]


def _row_labels(table: Table, labels: Mapping[str, list[str]], numbered: Floats | None) -> list[str | None]:
    """The run of each row: from a column that is called so, or else from a column of a few words."""
    count = len(table.columns[0].values)
    named = [words for name, words in labels.items() if meaning(name) == "run"]
    if not named and numbered is not None:
        return [spell(float(value)) for value in numbered]
    few = [words for words in labels.values() if len(set(words)) <= min(limits.RUNS, count // 2)]
    if not named and not few:
        return [None] * count
    # The export puts an apostrophe before a label that a spreadsheet would run.
    return [re.sub(r"^'(?=\s*[=+@-])", "", word) or None for word in (named or few)[0]]


def _in_order(rows: Integers, steps: Floats | None) -> list[Integers]:
    """The rows of one label as runs. Where step numbers repeat, a new run begins each time that they fall."""
    if steps is None or np.isnan(steps[rows]).any():
        return [rows]
    if len(np.unique(steps[rows])) == len(rows):
        return [rows[np.argsort(steps[rows])]]
    return np.split(rows, np.flatnonzero(np.diff(steps[rows]) < 0) + 1)


def read_recordings(
    table: Table, labels: Mapping[str, list[str]], axes: Mapping[str, int | None], *, own_loss: bool
) -> Recordings:
    """`labels` are the columns of words. `axes` has each axis's name, with the column that the user chose for it."""
    chosen = _axis_columns(table, axes)
    numbered, steps, loss = (
        None if (i := _with_meaning(table, wanted)) is None or i in chosen else table.columns[i].values
        for wanted in ("run", "step", "loss")
    )
    points = np.array([table.columns[i].values for i in chosen])
    rows_of: dict[str | None, list[int]] = {}
    for row, label in enumerate(_row_labels(table, labels, numbered)):
        rows_of.setdefault(label, []).append(row)
    groups = [(label, run) for label, rows in rows_of.items() for run in _in_order(np.array(rows), steps)]
    if len(groups) > limits.RUNS:
        raise InputError("too_many_recordings", count=len(groups), limit=limits.RUNS)
    if points.shape[1] - len(groups) > limits.RECORDED_STEPS:
        raise InputError("recorded_too_long", limit=limits.RECORDED_STEPS)
    runs, unfinished = [], 0
    for label, rows in groups:
        known = ~np.isnan(points[:, rows]).any(axis=0)
        count = int(known.sum())
        if not known[0] or not known[:count].all():
            raise InputError("recorded_gap", row=int(rows[np.argmin(known)]) + 1)
        unfinished += len(rows) - count
        own = loss[rows[:count]] if own_loss and loss is not None else None
        x, *y = points[:, rows[:count]]
        runs.append(Recording(label, x, y[0] if y else None, own))
    notes = [Message("table.unfinished", count=unfinished)] if unfinished else []
    if steps is not None and any((np.diff(steps[rows]) != 1).any() for _, rows in groups):
        notes.append(Message("table.renumbered"))
    return Recordings(runs, columns=chosen, has_loss=loss is not None, notes=notes)
