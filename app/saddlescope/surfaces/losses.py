"""The loss of a model on rows of data, as one graph."""

from dataclasses import dataclass
from typing import Literal

from saddlescope.cache import cached
from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.graph import NODE_BYTES, Node, apply, named, names_in, substitute, walk
from saddlescope.formula.reader import Formula, read_formula
from saddlescope.formula.rows import INPUT, ROW_COUNT, TARGET
from saddlescope.surfaces.landscape import JUMPING

LossName = Literal["mse", "half_mse", "sse", "mae", "huber", "cross_entropy"]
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

MODELS = {
    "line": "w*x + b",
    "logistic": "w*x + b",
    "network": "w2*w1*x",
    "tanh": "tanh(w*x + b)",
    "relu": "relu(w*x + b)",
    "wave": "a*sin(w*x)",
}


def prediction(model: Node) -> Node:
    return substitute([model], {named(name): INPUT for name in INPUT_NAMES})[0]


def row_formula(loss: LossName) -> Formula:
    return read_formula(LOSSES[loss].row, ("y", PREDICTION))


def row_loss(model: Node, loss: LossName) -> Node:
    return substitute([row_formula(loss).graph], {named(PREDICTION): prediction(model), named("y"): TARGET})[0]


@cached(lambda _: 100 * NODE_BYTES)
def is_convex(model: Node, axes: tuple[str, ...]) -> bool:
    """A model that is linear in its parameters makes every one of the losses convex."""
    slopes = [differentiate([model], named(axis))[0] for axis in axes]
    steps = [node for node in walk([model]) if node.op in JUMPING]
    return set(axes).isdisjoint(names_in(slopes + steps))


@cached(lambda loss: 2 * NODE_BYTES * len(walk([loss])))
def data_loss(model: Node, loss: LossName) -> Node:
    total = apply("sum", row_loss(model, loss), INPUT)
    return total / ROW_COUNT if LOSSES[loss].mean else total
