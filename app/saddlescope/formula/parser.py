"""Tokens to a graph that keeps the shape in which it was typed. Text is never evaluated as code."""

import difflib
import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from pathlib import Path

import lark

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.formula.definitions import DEFINED
from saddlescope.formula.graph import Node, apply, fold, named, number
from saddlescope.formula.operators import FUNCTIONS, JUMPS
from saddlescope.formula.simplify import CONSTANTS
from saddlescope.formula.tokens import Token, paired

ALIASES = {
    "ln": "log", "lg": "log10", "log_2": "log2", "log_10": "log10", "arcsin": "asin", "arccos": "acos",
    "arctan": "atan", "fabs": "abs", "absolute": "abs", "sgn": "sign", "minimum": "min", "maximum": "max",
    "power": "pow", "if": "where", "arcsinh": "asinh", "arccosh": "acosh", "arctanh": "atanh", "arctan2": "atan2",
    "nthroot": "root", "clamp": "clip", "expit": "sigmoid", "cosec": "csc", "log_e": "log", "ifelse": "where",
    "logistic": "sigmoid", "plogis": "sigmoid",
}  # fmt: skip
ARITIES = {name: op.arity for name, op in FUNCTIONS.items()} | {name: arity for name, (arity, _) in DEFINED.items()}
ARITIES_WITH_JUMPS = ARITIES | {name: op.arity for name, op in JUMPS.items()}

Function = tuple[lark.Token, Node | None]


def function_named(word: str, arities: Mapping[str, int]) -> str | None:
    name = ALIASES.get(word.lower(), word.lower())
    return name if name in arities else None


def closest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is probably a misspelling of."""
    choices, word = list(choices), word.lower()
    swapped = [choice for choice in choices if sorted(choice) == sorted(word)]
    return next(iter(swapped + difflib.get_close_matches(word, choices, 1, cutoff)), None)


def unknown(code: str, word: str, choices: Iterable[str], position: int | None = None) -> InputError:
    """The error `code`, or `code`_near with a suggestion."""
    near = closest(word[:40], choices)
    return InputError(f"{code}_near" if near else code, position=position, name=word[:40], near=near)


def _binary(op: str) -> Callable[[object, list[Node]], Node]:
    return lambda _, args: apply(op, *args)


class _Builder(lark.Transformer[lark.Token, Node]):
    add, sub, mul, div, pow, neg = map(_binary, ("add", "sub", "mul", "div", "pow", "neg"))
    bars, root = _binary("abs"), _binary("sqrt")

    def number(self, children: list[lark.Token]) -> Node:
        value = float(children[0])
        if math.isinf(value):
            raise InputError("constant_not_finite", position=children[0].start_pos)
        return number(value)

    def superscript(self, children: list[lark.Token]) -> Node:
        size = self.number([children[0].update(value=unicodedata.normalize("NFKC", children[0].lstrip("⁺⁻")))])
        return -size if children[0].startswith("⁻") else size

    def name(self, children: list[lark.Token]) -> Node:
        word = str(children[0])
        return apply(word) if word in CONSTANTS else named(word)

    def compare(self, children: tuple[Node, lark.Token, Node]) -> Node:
        a, sign, b = children
        op = {"<": "lt", ">": "lt", "==": "eq"}.get(sign, "le")
        return apply(op, b, a) if sign[0] in ">≥" else apply(op, a, b)

    def function(self, children: Function) -> Function:
        return children

    def call(self, children: tuple[Function, *tuple[Node, ...]]) -> Node:
        (token, degree), *args = children
        name, arity = token.value
        if degree is -number(1):
            if name not in ("sin", "cos", "tan"):
                raise InputError("inverse", position=token.start_pos, name=name)
            name, degree = f"a{name}", None
        if name in ("min", "max") and len(args) >= 2:
            node = reduce(lambda a, b: apply(name, a, b), args)
        elif name == "log" and len(args) == 2:
            raise InputError("log_base", position=token.start_pos)
        elif len(args) != arity:
            raise InputError("arity", position=token.start_pos, name=name, wanted=arity, given=len(args))
        else:
            node = apply(name, *args)
        return apply("pow", node, degree) if degree else node


class _FedByHand(lark.lexer.Lexer):
    def __init__(self, _: object) -> None: ...

    def lex(self, *_: object) -> Iterable[lark.Token]:  # type: ignore[override]
        return ()


@cache
def _parser() -> lark.Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text("utf-8")
    return lark.Lark(grammar, parser="lalr", lexer=_FedByHand, transformer=_Builder())


def _depth(node: Node, depths: list[int]) -> int:
    chained = node.op in ("add", "sub", "mul", "min", "max")
    return max(depths[0], depths[1] + 1) if chained else 1 + max(depths, default=0)


def parse(tokens: list[Token], end: int, arities: Mapping[str, int]) -> Node:
    """`tokens` have their words sorted into NAME and FUNCTION. `end` is the position after the last."""
    parser = _parser().parse_interactive("")
    previous = Token("", "", end)
    for token in paired(tokens):
        fed = lark.Token(token.kind, token.text, token.position)
        if token.kind == "FUNCTION":
            fed.value = token.text, arities[token.text]
        try:
            parser.feed_token(fed)
        except lark.UnexpectedToken:
            after_operand = token.kind == "NUMBER" and previous.kind
            code = "missing_operator" if after_operand else "unexpected"
            raise InputError(code, position=token.position, found=token.text) from None
        previous = token
    try:
        node: Node = parser.feed_eof()  # type: ignore[no-untyped-call]
    except lark.UnexpectedToken:
        raise InputError("unfinished" if tokens else "empty", position=end, found=previous.text) from None
    if fold([node], _depth)[0] > 4 * limits.NESTING:  # signs, powers and functions nest without brackets too
        raise InputError("too_deep", position=tokens[0].position, limit=limits.NESTING)
    return node
