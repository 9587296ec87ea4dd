"""Which built-in optimizer a rule is, told by its graph.

Products are multiplied out, so the order of terms, brackets, helper lines and the choice of names play no part.
A rule with blocks or starting values is known only by its text.
"""

import hashlib
from collections import Counter
from collections.abc import Hashable, Mapping
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

from saddlescope.cache import cached
from saddlescope.formula.graph import Node, fold, walk
from saddlescope.optimize.optimizers import OPTIMIZERS, Optimizer
from saddlescope.optimize.rules import Rule, read_rule

_MOST_NODES, _MOST_TERMS = 200, 32
"""Every built-in rule is far smaller, and multiplying out a larger one can take long."""

Factors = frozenset[tuple[str, int]]
"""Each factor of a product, with its power."""
Sum = dict[Factors, float]
"""Each product of a sum, with its coefficient."""


class Recognised(NamedTuple):
    optimizer: Optimizer
    names: Mapping[str, str]
    """For each parameter of the rule, what the optimizer calls it."""

    def in_its_names(self, params: Mapping[str, float]) -> dict[str, float]:
        return {self.names[name]: value for name, value in params.items()}


def _single(*words: str) -> Sum:
    """One factor: a name, or an operator and the digests of its arguments."""
    return {frozenset({(" ".join(words), 1)}): 1.0}


def _digest(terms: Sum) -> str:
    """Comparing nested sums themselves can take exponential time."""
    listed = sorted((sorted(factors), coefficient) for factors, coefficient in terms.items())
    return hashlib.sha256(repr(listed).encode()).hexdigest()


def _plus(a: Sum, b: Sum, sign: float = 1.0) -> Sum:
    total = {factors: a.get(factors, 0.0) + sign * b.get(factors, 0.0) for factors in a | b}
    return {factors: coefficient for factors, coefficient in total.items() if coefficient}


def _times(a: Sum, b: Sum) -> Sum:
    if len(a) * len(b) > _MOST_TERMS:
        return _single("mul", *sorted([_digest(a), _digest(b)]))
    total: Sum = {}
    for (left, p), (right, q) in product(a.items(), b.items()):
        powers = Counter(dict(left)) + Counter(dict(right))
        total = _plus(total, {frozenset(powers.items()): p * q})
    return total


def _form(rule: Rule, names: Mapping[str, str]) -> Hashable:
    """Equal for rules that make the same step, once their parameters and state have the given `names`."""

    def visit(node: Node, args: list[Sum]) -> Sum:
        match node.op:
            case "number":
                return _plus({}, {frozenset(): node.value})
            case "name":
                return _single(names.get(node.name, node.name))
            case "add":
                return _plus(args[0], args[1])
            case "sub":
                return _plus(args[0], args[1], sign=-1.0)
            case "neg":
                return _plus({}, args[0], sign=-1.0)
            case "mul":
                return _times(args[0], args[1])
            case "powi" if node.args[1].value == 2:
                return _times(args[0], args[0])
            case "div":
                return _times(args[0], _single("reciprocal", _digest(args[1])))
            case "min" | "max":
                return _single(node.op, *sorted(map(_digest, args)))
        return _single(node.op, *map(_digest, args))

    updates = fold(list(rule.updates.values()), visit)
    return frozenset((names.get(name, name), _digest(new)) for name, new in zip(rule.updates, updates, strict=True))


def _outline(rule: Rule) -> Hashable:
    """Blind to which parameter or state is which. Most rules differ even in this."""
    alike = dict.fromkeys(rule.parameters, "@parameter") | dict.fromkeys(rule.state, "@state")
    return len(rule.parameters), len(rule.state), _form(rule, alike)


@cache
def _by_outline() -> dict[Hashable, list[Optimizer]]:
    found: dict[Hashable, list[Optimizer]] = {}
    for optimizer in OPTIMIZERS.values():
        if (rule := read_rule(optimizer.rule)).is_plain:
            found.setdefault(_outline(rule), []).append(optimizer)
    return found


@cached(lambda _: 8_000)
def _matches(text: str) -> list[Recognised]:
    rule = read_rule(text)
    same_text = [optimizer for optimizer in OPTIMIZERS.values() if optimizer.rule == text]
    if same_text:
        return [Recognised(same_text[0], {name: name for name in rule.parameters})]
    if not rule.is_plain or len(walk(rule.updates.values())) > _MOST_NODES:
        return []
    for optimizer in _by_outline().get(_outline(rule), ()):
        known = read_rule(optimizer.rule)
        wanted = _form(known, {})
        for parameters, state in product(permutations(known.parameters), permutations(known.state)):
            names = dict(zip(rule.parameters, parameters, strict=True))
            if _form(rule, names | dict(zip(rule.state, state, strict=True))) == wanted:
                return [Recognised(optimizer, names)]
    return []


def recognise(text: str) -> Recognised | None:
    """The built-in optimizer that makes the same steps as the rule, if there is one."""
    return next(iter(_matches(text)), None)
