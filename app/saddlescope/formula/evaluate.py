"""Running a graph on numpy arrays, of numbers or of intervals."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from saddlescope.formula.graph import Node, walk
from saddlescope.formula.intervals import Interval
from saddlescope.formula.operators import OPERATORS, Operator


class Tape:
    """A graph in running order. An array is dropped after its last use, so memory stays small."""

    def __init__(self, roots: Sequence[Node]) -> None:
        self.roots = tuple(roots)
        order = walk(roots)
        last_user = {arg: node for node in order for arg in node.args}
        kept = set(roots)
        self._steps = [
            (node, {arg for arg in node.args if last_user[arg] is node and arg not in kept}) for node in order
        ]

    def __len__(self) -> int:
        return len(self._steps)

    def values(self, names: Mapping[str, Any]) -> list[Any]:
        """The roots' values. The names' arrays broadcast against each other."""
        arrays = {name: np.asarray(value, float) for name, value in names.items()}
        return self._run(arrays, np.float64, lambda operator: operator.value)

    def enclosures(self, names: Mapping[str, Interval]) -> list[Interval]:
        """Bounds on the roots' values while each name stays in its interval."""
        boxes = {name: Interval(np.asarray(lo, float), np.asarray(hi, float)) for name, (lo, hi) in names.items()}
        return self._run(
            boxes, lambda value: Interval(np.float64(value), np.float64(value)), lambda operator: operator.interval
        )

    def _run(
        self,
        names: Mapping[str, Any],
        literal: Callable[[float], Any],
        rule: Callable[[Operator], Callable[..., Any]],
    ) -> list[Any]:
        live: dict[Node, Any] = {}
        with np.errstate(all="ignore"):
            for node, finished in self._steps:
                if node.args:
                    live[node] = rule(OPERATORS[node.op])(*[live[arg] for arg in node.args])
                else:
                    live[node] = names[node.name] if node.op == "name" else literal(node.value)
                for arg in finished:
                    del live[arg]
        return [live[root] for root in self.roots]
