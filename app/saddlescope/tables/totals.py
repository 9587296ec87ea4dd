"""Rows that only sum up the others. Arithmetic tells them in any language, and a few words help."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from saddlescope.arrays import Floats, Integers

TOTAL_WORDS = (
    r"(?i)^(?:(?:grand |sub-?)?totals?|sum|mean|average|avg|Σ|summe|(?:ins)?gesamt|somme|totale|итого"
    r"|moyenne|mittelwert"
    r"|[合总小共]计|合計|总和|求和|平均[值数分]?|均值)[\s.:：]*$"
)
SUBTOTAL_WORDS = rf"{TOTAL_WORDS}|\btotals?\b|(?:[合总小]计|汇总)$"
"""These count only with their arithmetic."""
_OTHER_WORDS = (
    r"(?i)(?:min|max)(?:imum)?|median|sd|std|stdev|s\.d\.|var(?:iance)?|count|n|sem?"
    r"|最[大小高低][值分]|标准差|方差|中位数"
)
_DEEPEST = 10
"""Summaries are looked for in so many last rows."""
_CHANCE = 1e-3
"""A match counts by itself if a row of data would have it less often than this."""
_OUTLIERS = 0.2
"""Few rows of data are over twice as large as all the others."""
_MOST_RATES = 3

Statistic = Callable[[Floats], Any]
_OTHERS: tuple[Statistic, ...] = (
    np.sum,
    np.mean,
    np.min,
    np.max,
    len,
    np.median,
    np.std,
    np.var,
    lambda values: np.std(values, ddof=1),
    lambda values: np.var(values, ddof=1),
    lambda values: np.std(values, ddof=1) / math.sqrt(len(values)),
)


def _last_digit(value: float) -> float:
    """What 1 in the last written place is worth."""
    return 10.0 ** min(0, int(Decimal(f"{value:.12g}").as_tuple().exponent))


def _roundness(value: float) -> float:
    """What 1 in the last place that isn't 0 is worth. Round numbers match by chance far more often."""
    return 10.0 ** int(Decimal(f"{value:.12g}").normalize().as_tuple().exponent)


def _equals(value: float, statistic: float, slack: float = 1.0) -> bool:
    return abs(value - statistic) <= 0.5001 * slack * _last_digit(value) + 1e-12 * abs(statistic)


class _Match:
    """One row, against the rows that it may sum up."""

    def __init__(self, columns: list[Floats], row: int, body: Integers) -> None:
        self._columns, self._row, self._body = columns, row, body

    def _pairs(self) -> Iterator[tuple[float, Floats]]:
        """Each of the row's numbers with its column, where that has at least two."""
        for column in self._columns:
            if not math.isnan(value := float(column[self._row])):
                others = column[self._body]
                if len(others := others[~np.isnan(others)]) > 1:
                    yield value, others

    def chance(self, *, means_too: bool) -> float:
        """How likely a row of data is to match sums or means as this one does. Infinite if it doesn't.

        Beside two sums there may be a rate, which only lies among the others.
        """
        chances, sums, rates = [], 0, 0
        for value, others in self._pairs():
            total, unit = float(others.sum()), _roundness(value)
            usual = others.min() <= value <= others.max()
            slack = 1 + math.sqrt(len(others)) * (not usual and not _equals(value, total) and abs(value) > 100 * unit)
            if _equals(value, total, slack) and not usual:  # its terms may have been rounded after it was taken
                outlying = abs(value) > 2 * abs(others).max()
                chances.append(min(1.0, slack * unit / (abs(value) or unit)) * (_OUTLIERS if outlying else 1))
                sums += 1
            elif _equals(value, total) or (means_too and _equals(value, total / len(others))):
                chances.append(unit / max(unit, float(others.std())))
            elif usual and (rates := rates + 1) <= _MOST_RATES:
                continue
            else:
                return math.inf
        return math.prod(chances) if chances and (not rates or sums > 1) else math.inf

    def is_total(self, label: str, *, others_labelled: bool) -> bool:
        """Among rows without labels it must be a sum, since the middle of a straight line is a mean too."""
        chance = self.chance(means_too=bool(label) or others_labelled)
        if bool(label) != others_labelled or re.match(TOTAL_WORDS, label):
            return chance <= 1
        if chance >= _CHANCE or len(self._body) < 3:
            return False
        pairs = list(self._pairs())
        goes_on = any(
            np.allclose(np.diff([*others[-3:], value], 2), 0) and value != others[-1] for value, others in pairs
        )
        return not goes_on and (bool(label) or len(pairs) > 1)

    def is_other_statistic(self) -> bool:
        statistics = list(_OTHERS)
        for value, others in self._pairs():
            if not (statistics := [each for each in statistics if _equals(value, each(others))]):
                return False
        return len(statistics) < len(_OTHERS)


def _closing_rows(
    columns: list[Floats], labels: Callable[[int], str], rows: Integers, unchecked: set[int]
) -> list[int]:
    """The longest block of last rows in which each is a statistic of the rows above the block, or is `unchecked`."""
    for start in range(max(2, len(rows) - _DEEPEST), len(rows)):
        block = {int(i): labels(i) for i in rows[start:]}
        if len(block) > 1 and not all(block.values()):
            continue
        matches, labelled = {i: _Match(columns, i, rows[:start]) for i in block}, any(map(labels, rows[[0, start - 1]]))
        totals = {i for i, label in block.items() if matches[i].is_total(label, others_labelled=labelled)}
        others = block.keys() - totals - unchecked
        by_name = all(re.fullmatch(_OTHER_WORDS, block[i]) for i in others)
        a_person = len(block) == 1 and block[int(rows[-1])].lower() in ("max", "min")
        telling = totals or (by_name and not a_person)
        if telling and all(matches[i].is_other_statistic() for i in others):
            return list(block)
    return []


def _without(rows: Integers, others: list[int]) -> Integers:
    return np.delete(rows, np.searchsorted(rows, others))


def summary_rows(columns: list[Floats], rows: Integers, labels: Callable[[int], str], named: Integers) -> list[int]:
    """Which of `rows` are summaries. `labels` gives a row's words, and `named` have a word for a total there."""
    sums, since = [], 0
    for place in np.searchsorted(rows, named):  # each of the rows since the last
        if _Match(columns, rows[place], rows[since:place]).chance(means_too=False) <= 1:
            sums.append(int(rows[place]))
            since = place + 1
    # A label that is used once needs no arithmetic. One that is repeated may be a grade, such as "average".
    uses = Counter(labels(i) for i in named)
    unchecked = {int(i) for i in named if uses[labels(i)] == 1 and re.match(TOTAL_WORDS, labels(i))}
    subtotals = sums if len(sums) > 1 else []
    found = sorted({*sums, *_closing_rows(columns, labels, _without(rows, subtotals), unchecked)})
    rows = _without(rows, found)
    if len(rows) > 3 and (label := labels(rows[0])):  # statistical yearbooks put the whole country first
        chance = _Match(columns, rows[0], rows[1:]).chance(means_too=False)
        found += [int(rows[0])] if chance < _CHANCE or (chance <= 1 and re.match(TOTAL_WORDS, label)) else []
    return found
