"""Forward and backward through a network, for one block of rows. The products are BLAS's."""

import threading

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.graph import named
from saddlescope.networks.layout import SLOPES, Layout
from saddlescope.networks.units import VALUE, Units
from saddlescope.surfaces.formula_surface import tape_of
from saddlescope.surfaces.losses import PREDICTION, row_formula


class Pass:
    """`inputs` have a row for each row of data, which ends in a 1. Weights are in the layout's joined order."""

    def __init__(self, layout: Layout, rows: int) -> None:
        self._layout, self._units = layout, Units(layout, rows, backward=True)
        self.weights, self.gradient = np.empty((2, layout.weight_count))
        self._matrices, self._slopes = layout.matrices(self.weights), layout.matrices(self.gradient)
        self.bytes = 16 * (layout.weight_count + (rows + 64) * (layout.unit_count + len(layout.sizes)))
        units = self._units
        self._onward = list(zip(units.activate, self._matrices[1:], units.inputs, units.values[1:], strict=True))
        transposed = [matrix[:, :-1].T for matrix in self._matrices[1:]]
        self._back = list(zip(transposed, units.errors[1:], units.errors, units.pass_back, strict=False))[::-1]
        self._below = [each.T for each in units.inputs]

    def outputs(self, inputs: Floats) -> Floats:
        """A row for each output. The next pass overwrites them."""
        np.matmul(self._matrices[0], inputs.T, self._units.values[0])
        for activate, matrix, below, sums in self._onward:
            activate()
            np.matmul(matrix, below, sums)
        return self._units.values[-1]

    def total(self, inputs: Floats, targets: Floats) -> float:
        """The sum of the rows' losses."""
        self.outputs(inputs)
        return self._scored(targets)

    def _scored(self, targets: Floats) -> float:
        self._units.targets[:] = targets
        self._units.score()
        return float(np.add.reduce(self._units.losses))

    def backward(self, inputs: Floats) -> Floats:
        """After `total`: its gradient, which the next pass overwrites."""
        self._pass_errors_back()
        for errors, below, slopes in zip(self._units.errors, [inputs, *self._below], self._slopes, strict=True):
            np.matmul(errors, below, slopes)
        return self.gradient

    def _pass_errors_back(self) -> None:
        for transposed, errors, errors_below, pass_back in self._back:
            np.matmul(transposed, errors, errors_below)
            pass_back()

    def add_products(self, inputs: Floats, targets: Floats, vectors: Floats, products: Floats) -> None:
        """Add the total's Hessian times each row of `vectors`. It is how both passes change along the vector."""
        layout, units = self._layout, self._units
        outputs = self.outputs(inputs).copy()
        self._scored(targets)
        self._pass_errors_back()
        slope = SLOPES[layout.activation](VALUE)
        tape, below = tape_of(slope, *differentiate([slope], VALUE)), [inputs.T, *units.inputs]
        weights = [matrix[:, :-1] for matrix in self._matrices]
        slopes, bends = [], []
        for values, above, errors in zip(units.values, weights[1:], units.errors[1:], strict=False):
            first, second = tape.values({VALUE.name: values})
            slopes.append(first)
            bends.append(second * (above.T @ errors))
        curving = self._curving(outputs, targets)
        for changes, totals in zip(map(layout.matrices, vectors), map(layout.matrices, products), strict=True):
            change, moved = changes[0] @ below[0], []
            for i, first in enumerate(slopes, 1):
                moved.append(change * first)
                change = changes[i] @ below[i] + weights[i] @ moved[-1]
            change = curving * (change - (curving * change).sum(axis=0) if layout.classifies else change)
            for i in range(len(slopes), 0, -1):
                totals[i] += change @ below[i].T
                totals[i][:, :-1] += units.errors[i] @ moved[i - 1].T
                change = weights[i].T @ change + changes[i][:, :-1].T @ units.errors[i]
                change = change * slopes[i - 1] + bends[i - 1] * moved[i - 1]
            totals[0] += change @ inputs

    def _curving(self, outputs: Floats, targets: Floats) -> Floats:
        """For classes the probabilities p, whose Hessian is diag(p) - pp'. Else the loss's second derivative."""
        if self._layout.classifies:
            return probabilities(outputs)
        output = named(PREDICTION)
        second = differentiate(differentiate([row_formula(self._layout.loss).graph], output), output)
        return np.asarray(tape_of(*second).values({PREDICTION: outputs, "y": targets})[0])


def probabilities(outputs: Floats) -> Floats:
    powers = np.exp(outputs - outputs.max(axis=0))
    return np.asarray(powers / powers.sum(axis=0))


@cached(lambda made: made.bytes)
def _pass_of(layout: Layout, rows: int, thread: int) -> Pass:
    return Pass(layout, rows)


def own_pass(layout: Layout, rows: int) -> Pass:
    """This thread's. Making one takes longer than a small network's step."""
    return _pass_of(layout, rows, threading.get_ident())
