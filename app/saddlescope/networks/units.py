"""The values of a network's units for a block of rows, and the native code that works on them in place."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.graph import Node, apply, named, where
from saddlescope.native.kernel import BLOCK, Kernel, Program, kernel_bytes
from saddlescope.networks.layout import SLOPES, Layout
from saddlescope.surfaces.losses import PREDICTION, row_formula

VALUE, _ERROR, _TARGET, _LOSS = map(named, ("@value", "@error", "y", "@loss"))


@cached(kernel_bytes)
def _in_place(updates: tuple[tuple[Node, Node], ...]) -> Kernel:
    return Kernel(Program(dict(updates), varying=[name for name, _ in updates]))


def _row_loss(layout: Layout) -> tuple[Node, dict[Node, Node]]:
    """And its slope by each output. For classes it is the cross-entropy of the outputs' softmax."""
    if not layout.classifies:
        loss, output = row_formula(layout.loss).graph, named(PREDICTION)
        return loss, {output: differentiate([loss], output)[0]}
    outputs = [named(f"@output{i}") for i in range(layout.sizes[-1])]
    highest = reduce(lambda a, b: where(a > b, a, b), outputs)
    powers = [apply("exp", output - highest) for output in outputs]
    total, is_true = reduce(Node.__add__, powers), [apply("eq", _TARGET, i) for i in range(len(outputs))]
    true_output = reduce(Node.__add__, map(where, is_true, outputs, [0.0] * len(outputs)))
    slopes = [power * (1 / total) - true for power, true in zip(powers, is_true, strict=True)]
    return apply("log", total) + (highest - true_output), dict(zip(outputs, slopes, strict=True))


class Units:
    """Each array has a row for each unit and a column for each row of data."""

    def __init__(self, layout: Layout, columns: int, *, backward: bool) -> None:
        # Kernels take whole blocks, and rows that are an odd number of them long don't share cache sets.
        padded = (-(-columns // BLOCK) | 1) * BLOCK
        self._kept: list[tuple[Kernel, Floats]] = []
        self.inputs: list[Floats] = []
        """Of each layer after the first. The last row is 1."""
        self.values: list[Floats] = []
        """Of each layer: its sums, until they are activated."""
        self.errors: list[Floats] = []
        """Going backward: the loss's slope by each layer's values, and then by its sums."""
        self.activate: list[Callable[[], object]] = []
        self.pass_back: list[Callable[[], object]] = []
        activated = VALUE if layout.activation == "linear" else apply(layout.activation, VALUE)
        for size in layout.sizes[1:-1]:
            both = np.zeros((1 + backward, size + 1, padded))
            both[0, size] = 1
            self.inputs.append(both[0, :, :columns])
            self.values.append(both[0, :size, :columns])
            flat = both.reshape(len(both), -1)[:, : size * padded]
            self.activate.append(self._bound({VALUE: activated}, flat[:1]))
            if backward:
                self.errors.append(both[1, :size, :columns])
                self.pass_back.append(
                    self._bound({VALUE: VALUE, _ERROR: _ERROR * SLOPES[layout.activation](VALUE)}, flat)
                )
        loss, slopes = _row_loss(layout)
        last = np.zeros((len(slopes) + 2, padded))
        self.values.append(last[:-2, :columns])
        self.errors.append(last[:-2, :columns])
        self.targets, self.losses = last[-2:, :columns]
        outputs = slopes if backward else {output: output for output in slopes}
        self.score = self._bound(outputs | {_TARGET: _TARGET, _LOSS: loss}, last)
        """Fills in the losses. For going backward, it also turns the outputs into their errors."""

    def _bound(self, updates: dict[Node, Node], state: Floats) -> Callable[[], object]:
        if all(name is new for name, new in updates.items()):
            return lambda: None
        self._kept.append((_in_place(tuple(updates.items())), state))
        return self._kept[-1][0].bound(state)
