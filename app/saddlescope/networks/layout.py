"""A network's shape, and where each weight lies in its flat vector."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal

import numpy as np

from saddlescope.arrays import Floats, Integers
from saddlescope.formula.graph import ONE, Node
from saddlescope.surfaces.losses import LossName

Activation = Literal["tanh", "relu", "sigmoid", "linear"]
SLOPES: dict[Activation, Callable[[Node], Node]] = {
    "tanh": lambda value: 1 - value * value,
    "relu": lambda value: value > 0,
    "sigmoid": lambda value: value * (1 - value),
    "linear": lambda _: ONE,
}
"""In terms of the activation's own value, so that a pass keeps only that. The table of operators gives the value."""
UNIT_WORK = 20
"""An activation takes as long as this many products of a weight."""


@dataclass(frozen=True)
class Layout:
    """The flat vector is that of torch.nn.Linear layers: each one's weights row by row, and then its biases."""

    sizes: tuple[int, ...]
    """The features, the units of each hidden layer, and the outputs."""
    activation: Activation
    loss: LossName

    @cached_property
    def weight_count(self) -> int:
        """Biases too."""
        return sum(outputs * (inputs + 1) for inputs, outputs in pairwise(self.sizes))

    @cached_property
    def unit_count(self) -> int:
        return sum(self.sizes[1:])

    @property
    def first_layer_count(self) -> int:
        """Of its weights and biases."""
        return self.sizes[1] * (self.sizes[0] + 1)

    @property
    def row_work(self) -> int:
        """Of one row's loss and gradient."""
        return 3 * self.weight_count + UNIT_WORK * self.unit_count

    @property
    def classifies(self) -> bool:
        return self.loss == "cross_entropy"

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        """Of each layer's weights and biases, in their order."""
        return [shape for inputs, outputs in pairwise(self.sizes) for shape in ((outputs, inputs), (outputs,))]

    def layers(self, flat: Floats) -> list[tuple[Floats, Floats]]:
        """Views of each layer's weights and biases."""
        views, first = [], 0
        for inputs, outputs in pairwise(self.sizes):
            middle = first + outputs * inputs
            views.append((flat[first:middle].reshape(outputs, inputs), flat[middle : middle + outputs]))
            first = middle + outputs
        return views

    @cached_property
    def joining(self) -> Integers:
        """The order in which each unit's bias follows its weights. With an input that is 1, a layer is one product."""
        places = self.layers(np.arange(self.weight_count, dtype=float))
        return np.concatenate([np.column_stack(layer).ravel() for layer in places]).astype(np.intp)

    @cached_property
    def parting(self) -> Integers:
        """Back from that order."""
        return np.argsort(self.joining)

    def matrices(self, joined: Floats) -> list[Floats]:
        """Views of each layer's matrix in joined weights, which lie along the last axis."""
        views, first = [], 0
        for inputs, outputs in pairwise(self.sizes):
            end = first + outputs * (inputs + 1)
            views.append(joined[..., first:end].reshape(*joined.shape[:-1], outputs, inputs + 1))
            first = end
        return views

    def first_weights(self, seed: int) -> Floats:
        """As PyTorch draws them: evenly within 1/sqrt(inputs) of 0."""
        bounds = [np.full(outputs * (inputs + 1), inputs**-0.5) for inputs, outputs in pairwise(self.sizes)]
        return np.asarray(np.concatenate(bounds) * np.random.RandomState(seed).uniform(-1, 1, self.weight_count))


layout_of = lru_cache(maxsize=4)(Layout)
"""One that has been made before knows its orders."""
