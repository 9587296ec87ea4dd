"""The logit of a model that gives a probability. Cross-entropy is worked out from it, so that nothing overflows."""

from collections.abc import Iterator

import numpy as np

from saddlescope.arrays import Floats, rounded
from saddlescope.formula.evaluate import Tape
from saddlescope.formula.graph import ONE, ZERO, Node, apply, names_in, number, walk
from saddlescope.formula.intervals import Interval

_SAMPLES = 600
_LEAST_SAMPLES = 12
_LARGEST_MODEL = 200
"""Nodes. In a larger model only a sigmoid at the very end is recognised."""
_UNSATURATED = 1e-4
_AGREEMENT = 1e-9


def _logarithm(node: Node) -> Node:
    """With exponentials undone."""
    match node.op, node.args:
        case "exp", (exponent,):
            return exponent
        case "mul", (a, b) if "exp" in (a.op, b.op):
            return _logarithm(a) + _logarithm(b)
        case "pow", (base, exponent) if base.op == "number" and base.value > 0:
            return exponent * float(np.log(base.value))
    return ZERO if node is ONE else apply("log", node)


def _candidates(model: Node) -> Iterator[Node]:
    """What the logit may be a multiple of: any part of the model, or the log odds of two terms that are added."""
    nodes = [node for node in reversed(walk([model])) if not node.fixed]
    yield from nodes
    yield from (_logarithm(node.args[0]) - _logarithm(node.args[1]) for node in nodes if node.op == "add")


def _as_multiple(candidate: Node, values: Floats, probabilities: Floats) -> Node | None:
    """`factor * candidate + shift`, if its sigmoid is the probability at every sample."""
    clear = (abs(probabilities - 0.5) < 0.5 - _UNSATURATED) & np.isfinite(values)
    if clear.sum() < _LEAST_SAMPLES or not 0 < values[clear].std() < np.inf:
        return None
    logits = np.log(probabilities[clear] / (1 - probabilities[clear]))
    factor = rounded(np.cov(values[clear], logits)[0, 1] / values[clear].var(ddof=1), 11)
    shift = round(float(np.mean(logits - factor * values[clear])), 10)
    known = np.isfinite(probabilities) & ~np.isnan(values)
    if not (abs(1 / (1 + np.exp(-factor * values - shift)) - probabilities)[known] < _AGREEMENT).all():
        return None
    scaled = candidate if factor == 1 else -candidate if factor == -1 else number(factor) * candidate
    return scaled + shift if shift else scaled


def _inside_a_sigmoid(model: Node) -> Node | None:
    """However it is spelled. Two formulas that agree at hundreds of random places, at all scales, are the same."""
    random = np.random.RandomState(0)
    sizes = {name: 10 ** random.uniform(-3, 3, _SAMPLES) for name in sorted(names_in([model]))}
    positive = np.arange(_SAMPLES) % 2 == 0  # for models with powers and logarithms
    places = {name: size * np.where(positive, 1, random.choice([-1, 1], _SAMPLES)) for name, size in sizes.items()}
    candidates = list(_candidates(model))
    probabilities, *values = (np.broadcast_to(each, _SAMPLES) for each in Tape([model, *candidates]).values(places))
    with np.errstate(all="ignore"):
        found = (_as_multiple(node, own, probabilities) for node, own in zip(candidates, values, strict=True))
        return next(filter(None, found), None)


def logit_of(model: Node) -> Node | None:
    """None unless the model is a probability: a sigmoid, or proved to lie from 0 to 1 as Φ(x) does."""
    if model.op == "sigmoid":
        return model.args[0]
    if model.fixed:
        return None
    if len(walk([model])) <= _LARGEST_MODEL and (logit := _inside_a_sigmoid(model)):
        return logit
    ((low, high),) = Tape([model]).enclosures(dict.fromkeys(names_in([model]), Interval(-np.inf, np.inf)))
    return apply("log", model) - apply("log1p", -model) if low > -1e-12 and high < 1 + 1e-12 else None
