"""What the author of a rule is unlikely to have meant."""

import re

from saddlescope.errors import InputError
from saddlescope.formula.graph import Node, fold, names_in, walk
from saddlescope.formula.parser import closest, function_named
from saddlescope.optimize.reader import ARITIES_IN_RULES
from saddlescope.optimize.rules import Rule
from saddlescope.optimize.statements import Line

_GRADIENT_WORDS = ("gradient", "gradients", "grads", "dw", "dx", "G")


def _stands_as_in_a_textbook(name: str, line: Line) -> bool:
    """As in s^T, or in f(theta + p)."""
    nodes = [node for node in walk([line.typed]) if node.op in ("pow", "mul")]
    if name == "T":
        return any(node.op == "pow" and node.args[1].name == name for node in nodes)
    return any(node.args[0].name == name and "theta" in names_in(node.args[1:]) for node in nodes)


def slip(name: str, rule: Rule) -> InputError | None:
    """Why a name that is never assigned should not be taken for a new parameter, if there is a reason."""
    position = rule.parameters[name]
    assigned = set(rule.assigned)
    if name == "grad" or name in _GRADIENT_WORDS:
        return InputError("slip_gradient", position=position, name=name)
    if name in ("f", "L", "T") and any(_stands_as_in_a_textbook(name, line) for line in rule.formulas):
        form = "outer(s, y), dot(s, y)" if name == "T" else "loss(p)"
        return InputError("written_as", position=position, found=name, form=form)
    if function := function_named(name, ARITIES_IN_RULES):
        return InputError("slip_function", position=position, name=function)
    if indexed := re.fullmatch(r"(g|theta)_?\d+", name):
        return InputError("slip_index", position=position, name=indexed[1])
    words = [word for word in assigned if len(word) > 2 or word.lower() == name.lower()]
    own_name = re.fullmatch(r"(beta|eta|zeta|delta)_?\d*", name) or re.sub(r"_?\d+$", "", name) in assigned
    if not own_name and (near := closest(name, words, cutoff=0.79)):
        return InputError("slip_near", position=position, name=name[:40], near=near)
    return None


def stuck_at_zero(rule: Rule) -> str | None:
    """State that starts at 0 and is only ever multiplied, as in `lr = lr*0.99`."""

    def stays_zero(name: str) -> bool:
        def is_zero(node: Node, zeros: list[bool]) -> bool:
            match node.op:
                case "name":
                    return node.name == name
                case "mul":
                    return any(zeros)
                case "add" | "sub" | "neg":
                    return all(zeros)
                case "div" | "powi" | "sqrt":
                    return zeros[0]
                case "where":
                    return all(zeros[1:])
            return False

        return fold([rule.updates[name]], is_zero)[0]

    return next(filter(stays_zero, rule.state), None) if rule.is_plain else None
