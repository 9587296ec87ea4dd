"""Characters to tokens, however they were typed: Chinese keyboards, pasted text, Python, simple LaTeX."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from saddlescope import limits
from saddlescope.errors import InputError

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθκλμνξπρστφχψω"
}
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_LOOKALIKES = {"-": "−–—‐‑", "*": "×·⋅∙•∗", "/": "÷∕⁄", "^": "ˆ", ".": "。", "[": "【", "]": "】", "|": "∣"}
_PLAIN = {odd: usual for usual, odds in _LOOKALIKES.items() for odd in odds}
_SPELLED = {letter: name for name, letter in GREEK.items()}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}

_PATTERNS = {
    "SPACE": r"\s+|\$|\\(?:left|right|[,;! ])",
    "NUMBER": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
    "SUPERSCRIPT": f"[⁺⁻]?[{SUPERSCRIPTS[:10]}]+",
    "COMPARE": r"[<>=]=|[<>≤≥]",
    "EQUALS": r"[-+*/:]?=|←",
    "_POWER": r"\*\*|\.?\^|…+",  # a Chinese keyboard types …… for ^
    "_TIMES": r"\.?\*|\\cdot|\\times",
    "_OVER": r"\.?/",
    "_FRACTION": r"\\[dt]?frac",
    "WORD": r"(?:\\|(?:np|numpy|jnp|jax|torch|math|Math|F|tf|nn|functional|sp|sympy|scipy|special)\.)*"
    rf"(?P<word>[{''.join(GREEK.values())}]_?[0-9]*|[A-Za-z]+_\{{ *\\?[A-Za-z][A-Za-z0-9]* *\}}"
    r"|[A-Za-z](?:_\{ *[0-9]+ *\}|\[[0-9]+\]|[A-Za-z0-9_])*)",
    "_PLUS": r"\+",
    "_MINUS": "-",
    "_ROOT": "√",
    "_OPEN": r"[(\[{]",
    "_CLOSE": r"[)\]}]",
    "_BAR": r"\|",
    "_COMMA": ",",
    "OTHER": "(?s:.)",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()))


class Token(NamedTuple):
    kind: str
    text: str
    position: int


def plain(character: str) -> str:
    """One character for one, so that positions hold."""
    if unicodedata.decomposition(character).startswith("<super>"):  # eˣ is not ex
        return character
    if unicodedata.category(character) == "Cf":  # invisible marks that come with pasted text
        return " "
    normal = unicodedata.normalize("NFKC", character)
    return _PLAIN.get(character) or _PLAIN.get(normal) or (normal if len(normal) == 1 else character)


def check_length(text: str) -> None:
    if len(text) > limits.TEXT_LENGTH:
        raise InputError("too_long", limit=limits.TEXT_LENGTH)


def scan(text: str, offset: int = 0) -> list[Token]:
    check_length(text)
    tokens = []
    for match in _TOKEN.finditer("".join(map(plain, text))):
        kind, found, position = match.lastgroup or "", match[0], offset + match.start()
        if kind == "OTHER":
            shown = found if found.isprintable() else f"U+{ord(found):04X}"
            raise InputError("unexpected", position=position, found=shown)
        if kind == "WORD":
            found = "".join(_SPELLED.get(letter, letter) for letter in match["word"] if letter not in "{}[]\\ ")
        if kind != "SPACE":
            tokens.append(Token(kind, found, position))
    return tokens


def plain_name(name: str) -> str:
    """A name as formulas know it: β₁ is beta1."""
    return "".join(_SPELLED.get(letter, letter) for letter in map(plain, name[:200]))


def paired(tokens: list[Token]) -> Iterator[Token]:
    """Check the brackets, and tell opening bars from closing ones."""
    unclosed: list[Token] = []
    after_operand = False
    for token in tokens:
        if token.kind == "_BAR":
            closes = after_operand and bool(unclosed) and unclosed[-1].text == "|"
            token = token._replace(kind="_BAR_CLOSE" if closes else "_BAR_OPEN")
        if token.kind.endswith("_OPEN"):
            unclosed.append(token)
            if len(unclosed) > limits.NESTING:
                raise InputError("too_deep", position=token.position, limit=limits.NESTING)
        elif token.kind.endswith("_CLOSE") and (not unclosed or _BRACKETS.get(unclosed.pop().text, "|") != token.text):
            raise InputError("unopened", position=token.position, found=token.text)
        after_operand = token.kind in ("NUMBER", "NAME", "SUPERSCRIPT", "_CLOSE", "_BAR_CLOSE")
        yield token
    if unclosed:
        raise InputError("unclosed", position=unclosed[-1].position, found=unclosed[-1].text)
