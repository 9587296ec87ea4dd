"""Reading a formula: which words are functions, axes, constants, or products such as `xy`."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from saddlescope.cache import cached
from saddlescope.errors import InputError
from saddlescope.formula.graph import NODE_BYTES, Node, walk
from saddlescope.formula.parser import ARITIES, closest, function_named, parse, unknown
from saddlescope.formula.simplify import CONSTANTS, runnable
from saddlescope.formula.tokens import GREEK, Token, scan
from saddlescope.formula.undressing import undress


@dataclass(frozen=True)
class Formula:
    typed: Node
    """As it was written, for typesetting."""
    graph: Node
    names: Mapping[str, int]
    """Each name, with the position of its first use."""
    heading: tuple[str, ...]
    """The names in a left side such as `L(w, b) =`."""


_UNREAD = {
    "sind", "cosd", "tand", "over",
    "sum", "prod", "int", "lim", "mean", "norm", "dot", "mod", "rem", "floor", "ceil", "round", "factorial", "binom",
    "lfloor", "lceil", "lVert", "partial", "nabla", "begin", "infty", "cdots", "ldots", "dots", "heaviside", "sinc",
}  # fmt: skip
"""What people paste and a formula can't hold. Each gets a message that names it, and no guess at a misspelling."""


def _refuse_unread(text: str, arities: Mapping[str, int]) -> None:
    for match in re.finditer(r"(\\)([A-Za-z]+)|(?<![A-Za-z_])([A-Za-z]+)(?=\s*\()|[∑Σ∏∫!%@]|\\\|", text):
        word = match[2] or match[3]
        known = word and (function_named(word, arities) or word in (*GREEK, "frac", "dfrac", "tfrac", "cdot", "times"))
        glued = match[2] and _pieces(word, {"x", "y", "pi", "cdot", "ln", *arities})
        if not word or (word in _UNREAD and not known) or (match[1] and not known and not glued):
            raise InputError("unread", position=match.start(), found=match[0][:40])


def _group_end(tokens: list[Token], first: int) -> int:
    """The index after the brackets that open at `first`, or after that one token."""
    depth = 0
    for i in range(first, len(tokens)):
        depth += {"_OPEN": 1, "_CLOSE": -1}.get(tokens[i].kind, 0)
        if depth <= 0:
            return i + 1
    return len(tokens)


def _with_latex_arguments(tokens: list[Token]) -> list[Token]:
    """\\frac12 is \\frac{1}{2}, and \\sqrt[3]{x} is root(x, 3)."""
    tokens, i = list(tokens), 0
    while i + 1 < len(tokens):
        token, following = tokens[i : i + 2]
        opening, closing = Token("_OPEN", "{", token.position), Token("_CLOSE", "}", token.position)
        if token.kind == "_FRACTION":
            first = i + 1
            for _ in range(2):
                if first < len(tokens) and tokens[first].kind in ("NUMBER", "WORD"):
                    kind, text, position = tokens[first]
                    length = 1 if kind == "NUMBER" or re.fullmatch("[xy][xy0-9]*", text) else len(text)
                    rest = scan(text[length:], position + length)
                    tokens[first : first + 1] = [opening, Token(kind, text[:length], position), closing, *rest]
                first = _group_end(tokens, first)
        elif token.text == "sqrt" and following.text == "[":
            middle = _group_end(tokens, i + 1)
            if middle < len(tokens) and tokens[middle].text == "{":
                end = _group_end(tokens, middle)
                arguments = [*tokens[middle:end], Token("_COMMA", ",", token.position), *tokens[i + 1 : middle]]
                tokens[i:end] = [token._replace(text="root"), opening, *arguments, closing]
        i += 1
    return tokens


def _refuse_comparison(tokens: list[Token]) -> None:
    """Inside brackets a comparison is 1 or 0. A whole formula that is one is a mistake."""
    depth = 0
    for token in tokens:
        depth += {"_OPEN": 1, "_CLOSE": -1}.get(token.kind, 0)
        if token.kind == "COMPARE" and not depth:
            raise InputError("unexpected", position=token.position, found=token.text)


def _unglued(token: Token, arities: Mapping[str, int]) -> list[Token]:
    """cos2x is cos 2x, but log2x is log2 x."""
    match = re.fullmatch(r"([A-Za-z]+)(\d+)([A-Za-z]\w*)", token.text) if token.kind == "WORD" else None
    if (
        not match
        or not function_named(match[1], arities)
        or function_named(match[1] + match[2], arities)
        or function_named(token.text, arities)
    ):
        return [token]
    kinds = enumerate(("WORD", "NUMBER", "WORD"), 1)
    return [Token(kind, match[i], token.position + match.start(i)) for i, kind in kinds]


def _pieces(word: str, vocabulary: Collection[str]) -> list[str] | None:
    """`word` as a run of the vocabulary's entries, in any letter case, longest first."""
    spellings = {entry.lower(): entry for entry in vocabulary}
    longest = max(map(len, spellings), default=0)
    word = word.lower()
    next_cut = {len(word): 0}
    for start in reversed(range(len(word))):
        for stop in range(start + 1, min(start + longest, len(word)) + 1):
            if stop in next_cut and word[start:stop] in spellings:
                next_cut[start] = stop
    pieces, start = [], 0
    while start in next_cut and start < len(word):
        pieces.append(spellings[word[start : next_cut[start]]])
        start = next_cut[start]
    return pieces or None


def lost_its_powers(names: Collection[str]) -> bool:
    """Copied from a PDF, x² + y² is x2 + y2."""
    numbered = {name[0] + name[1:].strip("23456789") for name in names if re.fullmatch(r"[xy]\d", name)}
    return numbered == {"x", "y"}


def _likely_axes(words: set[str], glue: set[str]) -> set[str]:
    if lost_its_powers(words) or any({"x", "y"} & set(_pieces(word, {"x", "y", *glue}) or ()) for word in words):
        return {"x", "y"}
    numbered = {
        piece for word in words if re.fullmatch(r"([a-z]_?\d+)+", word) for piece in re.findall(r"\D+\d+", word)
    }
    return numbered | {word for word in words if len(word) == 1 or word in GREEK}


def _sorted_words(
    tokens: list[Token], known: set[str], whole: Collection[str], arities: Mapping[str, int]
) -> Iterator[Token]:
    vocabulary = {*known, "pi", "e", "ln", *arities}
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        word = token.text
        if token.kind != "WORD":
            yield token
            continue
        pieces = [word] if word in known or word in whole else _pieces(word, vocabulary)
        if function_named(word, arities) or not pieces or (len(pieces) > 1 and known.isdisjoint(pieces)):
            pieces = [word]
            called = following is not None and following.kind == "_OPEN" and not function_named(word, arities)
            if called and len(word.rstrip("0123456789_")) > 1 and word not in GREEK:
                raise unknown("unknown_function", word, arities, token.position)
        position = token.position
        for piece in pieces:
            function = function_named(piece, arities)
            yield Token("FUNCTION" if function else "NAME", function or piece, position)
            position += len(piece)


def _formula_bytes(formula: Formula) -> int:
    return NODE_BYTES * len(walk([formula.typed, formula.graph])) + 8_000


@cached(_formula_bytes)
def read_formula(text: str, known: tuple[str, ...] = (), constants: tuple[str, ...] = ()) -> Formula:
    """`known` are the axes and columns, where the caller knows them; only they can run together."""
    return read_with(text, known, constants, ARITIES)


def read_with(text: str, known: tuple[str, ...], constants: tuple[str, ...], arities: Mapping[str, int]) -> Formula:
    text, heading = undress(text)
    _refuse_unread(text, arities)
    tokens = _with_latex_arguments([part for token in scan(text) for part in _unglued(token, arities)])
    words = {token.text for token in tokens if token.kind == "WORD"} - {*constants, *CONSTANTS, "E"}
    if (
        len(heading) == 1
        and any(re.fullmatch(rf"{heading[0]}_?\d", word) for word in words)
        and heading[0] not in words
    ):
        heading = ()  # it names a vector, whose coordinates are the axes
    if arities is ARITIES:
        _refuse_comparison(tokens)
    names = {*known, *heading} or _likely_axes(words, {"pi", "e", "ln", *arities})
    tokens = list(_sorted_words(tokens, names, constants, arities))
    typed = parse(tokens, len(text.rstrip()), arities)
    uses = [token for token in tokens if token.kind == "NAME" and token.text not in CONSTANTS]
    return Formula(typed, runnable(typed), {token.text: token.position for token in uses[::-1]}, heading)


def likely_meaning(name: str, axes: Collection[str]) -> str | None:
    """What a name without a value may be a slip for: `a*x` for `ax`, `sin` for `sni`."""
    if name in GREEK or len(name) == 1:
        return None
    if re.fullmatch(r"\d+", name[1:]):
        return f"{name[0]}^{name[1:]}" if name[0] in axes else None
    pieces = _pieces(name[1:], axes)
    return "*".join([name[0], *pieces]) if pieces else closest(name, [*ARITIES, "pi"])


def missing_value(formula: Formula, name: str, axes: Collection[str]) -> InputError:
    near = likely_meaning(name, axes)
    code = "missing_constant_near" if near else "missing_constant"
    return InputError(code, position=formula.names[name], name=name[:40], near=near)
