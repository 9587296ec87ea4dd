"""A typed graph as MathML. Brackets come from the graph, so what is shown is what was understood."""

import re
from collections.abc import Mapping
from html import escape
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.formula.graph import Node, fold
from saddlescope.formula.operators import OPERATORS
from saddlescope.formula.tokens import GREEK

Value = float | Floats
"""A number, a vector or a matrix."""

TEST, SUM, SIGNED, PRODUCT, FRACTION, POWER, ATOM = range(7)
_SIGNS = {"add": "+", "sub": "−", "lt": "&lt;", "le": "≤", "eq": "="}
_LOGIC = {"either": "or", "both": "and"}
_LETTERS = GREEK | {"eps": "ε", "Delta": "Δ"}
_SHAPES = {
    "norm": "<mrow><mo>‖</mo>{}<mo>‖</mo></mrow>",
    "component": "<msub>{}{}</msub>",
    "root": "<mroot>{}{}</mroot>",
    "cbrt": "<mroot>{}<mn>3</mn></mroot>",
}
_TITLES = {"grad": "∇L", "hessian": "∇²L", "loss": "L"}


class Piece(NamedTuple):
    markup: str
    level: int
    numeric: bool = False
    """It starts with a number or a word, so a factor before it needs a visible dot."""


def _bracketed(markup: str) -> str:
    bracket = "<mo>" if "<mfrac>" in markup else '<mo stretchy="false">'  # stretchy ones are set too wide
    return f"<mrow>{bracket}(</mo>{markup}{bracket})</mo></mrow>"


def _at_least(piece: Piece, level: int) -> str:
    return piece.markup if piece.level >= level else _bracketed(piece.markup)


def _number(value: float, digits: int) -> Piece:
    mantissa, _, exponent = f"{abs(value):.{digits}g}".replace("inf", "∞").partition("e")
    markup, level = f"<mn>{mantissa}</mn>", ATOM
    if exponent:
        power = f"<msup><mn>10</mn><mn>{str(int(exponent)).replace('-', '−')}</mn></msup>"
        markup, level = (power, POWER) if mantissa == "1" else (f"{markup}<mo>×</mo>{power}", PRODUCT)
    return Piece(f'<mo form="prefix">−</mo>{markup}', SIGNED, True) if value < 0 else Piece(markup, level, True)


def _value(value: Value, digits: int) -> Piece:
    if np.ndim(value) == 0:
        return _number(float(value), digits)
    rows = (
        "".join(f"<mtd>{_number(entry, digits).markup}</mtd>" for entry in np.atleast_1d(row))
        for row in np.asarray(value)
    )
    table = "".join(f"<mtr>{row}</mtr>" for row in rows)
    return Piece(f'<mrow class="array"><mtable>{table}</mtable></mrow>', ATOM)


def name_markup(name: str) -> str:
    """`beta1` is β₁, `m_hat` has a hat, and `v_max` a subscript."""
    match = re.fullmatch(r"([A-Za-z]+)(?:_?(\d+)|_(\w+))?", name)
    stem, index = (match[1], match[2] or match[3]) if match else (name, None)
    if len(_LETTERS.get(stem, stem)) > 1:
        return f"<mi>{escape(name)}</mi>"
    letter = f"<mi>{_LETTERS.get(stem, stem)}</mi>"
    if index == "hat":
        return f'<mover accent="true">{letter}<mo stretchy="false">ˆ</mo></mover>'
    return f"<msub>{letter}<mtext>{index}</mtext></msub>" if index else letter


def word(text: str, *, between: bool = False) -> str:
    """A keyword of a rule."""
    return f'<mtext class="word">{"&nbsp;" * between}{escape(text)}&nbsp;</mtext>'


def _product(a: Piece, b: Piece) -> Piece:
    dot = (b.numeric and b.level >= PRODUCT) or (a.numeric and "<mtable>" in b.markup)
    gap = "<mo>·</mo>" if dot else '<mspace width="0.14em"/>'
    return Piece(
        _at_least(a, SIGNED) + gap + _at_least(b, PRODUCT), SIGNED if a.level == SIGNED else PRODUCT, a.numeric
    )


def _operation(op: str, args: list[Piece]) -> Piece:
    rows = [f"<mrow>{arg.markup}</mrow>" for arg in args]
    if op in _SIGNS:
        level = SUM if op in ("add", "sub") else TEST
        right = _at_least(args[1], PRODUCT if level == SUM else SUM)
        return Piece(f"{_at_least(args[0], SUM)}<mo>{_SIGNS[op]}</mo>{right}", level, args[0].numeric)
    if op in _LOGIC:
        return Piece(f"{args[0].markup}{word(_LOGIC[op], between=True)}{args[1].markup}", TEST)
    if op == "not":
        return Piece(word("not") + args[0].markup, TEST)
    if op == "neg":
        return Piece(f'<mo form="prefix">−</mo>{_at_least(args[0], PRODUCT)}', SIGNED)
    if op == "mul":
        return _product(*args)
    if op == "div":
        return Piece(f"<mfrac>{rows[0]}{rows[1]}</mfrac>", FRACTION, True)
    if op == "pow":
        base = f"<mrow>{_at_least(args[0], ATOM)}</mrow>"
        return Piece(f"<msup>{base}{rows[1]}</msup>", POWER, args[0].numeric and args[0].level == ATOM)
    shape = _SHAPES.get(op) or (OPERATORS[op].typeset if op in OPERATORS else None)
    if shape:
        return Piece(shape.format(*rows), ATOM)
    return Piece(f"<mi>{_TITLES.get(op, op.removesuffix('()'))}</mi>{_bracketed('<mo>,</mo>'.join(rows))}", ATOM)


def typeset(
    root: Node,
    left: str = "",
    values: Mapping[str, Value] | None = None,
    result: Value | None = None,
    digits: int = 15,
    markups: Mapping[str, str] | None = None,
) -> str:
    """`left = root = result`, with `values` or `markups` put in for their names.

    Each term of the outer sum is a <math> of its own, since browsers don't break lines inside one.
    """

    def piece(node: Node, args: list[Piece]) -> Piece:
        if node.op == "number":
            return _number(node.value, digits)
        if values and node.name in values:
            return _value(values[node.name], digits)
        if markups and node.name in markups:
            return Piece(markups[node.name], ATOM, numeric=markups[node.name].startswith("<mtext"))
        return _operation(node.op, args) if args else Piece(name_markup(node.name or node.op), ATOM)

    signs, terms = [], []
    while root.op in ("add", "sub"):
        signs.append(_SIGNS[root.op])
        root, term = root.args
        terms.append(term)
    first, *rest = fold([root, *terms[::-1]], piece)
    parts = [(f"{name_markup(left)}<mo>=</mo>" if left else "") + _at_least(first, SUM if rest else TEST)]
    parts += [
        f'<mo form="infix">{sign}</mo>{_at_least(term, PRODUCT)}' for sign, term in zip(signs[::-1], rest, strict=True)
    ]
    if result is not None:
        parts.append(f'<mo form="infix">=</mo><mrow>{_value(result, digits).markup}</mrow>')
    return "".join(f'<math displaystyle="true">{part}</math>' for part in parts)
