"""A column of a few words, as the numbers of classes."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.tables.cells import MISSING, SAMPLE

_YES = re.compile(
    r"y(es)?|t(rue)?|ja|oui|s[ií]|pass(ed)?|success|pos(itive)?|survived|win|won|on|[是有真]|阳性|合格|及格|通过"
)
_NO = re.compile(r"n|(no|un|in|not?[ -]?|[不未无非没]).*|f(alse)?|fail(ed|ure)?|neg(ative)?|los[st]|off|否|阴性")


class Classes(NamedTuple):
    zero: str
    one: str
    values: Floats


def as_classes(cells: pl.Series) -> Classes | None:
    """The word that says yes is 1. Of any other two it is the later in the alphabet, as in R."""
    if cells.head(SAMPLE).str.to_lowercase().n_unique() > 2 + len(MISSING):
        return None
    words = cells.str.to_lowercase()
    words = words.set(words.is_in(MISSING).fill_null(False), None)
    pair = words.drop_nulls().unique().to_list()
    if len(pair) != 2 or words.count() < 3 or not all(re.search(r"[^\W\d]", word) for word in pair):
        return None
    zero, one = sorted(pair, key=lambda word: (bool(_YES.fullmatch(word)), not _NO.fullmatch(word), word))
    spellings = [cells.filter(words == word)[0] for word in (zero, one)]
    return Classes(spellings[0], spellings[1], np.asarray((words == one).cast(pl.Float64).to_numpy()))


def as_many_classes(cells: pl.Series) -> tuple[list[str], Floats] | None:
    """Three or more words that each come again and again, numbered from 0 in the order of the alphabet."""
    if cells.head(SAMPLE).str.to_lowercase().n_unique() > limits.CLASSES:
        return None
    words = cells.str.to_lowercase()
    words = words.set(words.is_in(MISSING).fill_null(False), None)
    names = sorted(words.drop_nulls().unique().to_list())
    if not 3 <= len(names) <= min(limits.CLASSES, words.count() / 2):
        return None
    return names, np.asarray((words.rank("dense") - 1).cast(pl.Float64).to_numpy())
