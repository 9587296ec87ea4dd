"""The loss of a model on rows of data, as one graph."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from saddlescope.cache import cached
from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.domain import outside
from saddlescope.formula.graph import NODE_BYTES, Node, apply, named, names_in, substitute, walk, where
from saddlescope.formula.reader import Formula, read_formula
from saddlescope.formula.rows import INPUT, INPUTS, ROW_COUNT, TARGET
from saddlescope.surfaces.landscape import JUMPING
from saddlescope.surfaces.logits import logit_of

LossName = Literal["mse", "half_mse", "sse", "mae", "huber", "cross_entropy"]
SQUARED = ("mse", "half_mse", "sse")
INPUT_NAMES = ("x", "x1")
PREDICTION = "y_hat"


@dataclass(frozen=True)
class Loss:
    row: str
    """One row's loss, from the prediction `y_hat` and the target `y`."""
    mean: bool = True


LOSSES: dict[LossName, Loss] = {
    "mse": Loss("(y_hat - y)^2"),
    "half_mse": Loss("(y_hat - y)^2/2"),
    "sse": Loss("(y_hat - y)^2", mean=False),
    "mae": Loss("|y_hat - y|"),
    "huber": Loss("huber(y_hat - y)"),
    # The prediction is a logit. In this form nothing overflows or cancels.
    "cross_entropy": Loss("y*softplus(-y_hat) + (1 - y)*softplus(y_hat)"),
}

CROSS_ENTROPY_OF_PROBABILITY = "-y*log(y_hat) - (1 - y)*log(1 - y_hat)"
"""The same loss, as it is shown for a model that ends in a sigmoid."""

MODELS = {
    "line": "w*x + b",
    "logistic": "w*x + b",
    "network": "w2*w1*x",
    "tanh": "tanh(w*x + b)",
    "relu": "relu(w*x + b)",
    "wave": "a*sin(w*x)",
}


def row_formula(loss: LossName) -> Formula:
    return read_formula(LOSSES[loss].row, ("y", PREDICTION))


@dataclass(frozen=True)
class Model:
    """A model with its loss, in terms of the columns."""

    output: Node
    """What the loss is given. For cross-entropy it is a logit."""
    loss: LossName
    is_linear: bool
    """In its parameters. That makes every one of the losses convex."""
    typed_as_probability: bool
    """Whether the output is the logit of what was typed, and not that itself."""

    @property
    def prediction(self) -> Node:
        return apply("sigmoid", self.output) if self.loss == "cross_entropy" else self.output

    @cached_property
    def checked_output(self) -> Node:
        """NaN outside the domain, also where floating point would give a value."""
        fault = outside(self.output)
        return self.output if fault.fixed else where(fault, math.nan, self.output)

    @cached_property
    def row_loss(self) -> Node:
        return substitute([row_formula(self.loss).graph], {named(PREDICTION): self.output, named("y"): TARGET})[0]

    @cached_property
    def total_loss(self) -> Node:
        total = apply("sum", self.row_loss, INPUT)
        return total / ROW_COUNT if LOSSES[self.loss].mean else total


@cached(lambda model: 3 * NODE_BYTES * len(walk([model.total_loss])))
def model_of(typed: Node, loss: LossName, axes: tuple[str, ...], inputs: tuple[tuple[str, int], ...]) -> Model:
    """`inputs` are the names that stand for features, each with its feature's index."""
    output = substitute([typed], {named(name): INPUTS[index] for name, index in inputs})[0]
    logit = logit_of(output) if loss == "cross_entropy" else None
    output = logit or output
    slopes = [differentiate([output], named(axis))[0] for axis in axes]
    steps = [node for node in walk([output]) if node.op in JUMPING]
    return Model(output, loss, set(axes).isdisjoint(names_in(slopes + steps)), typed_as_probability=bool(logit))
