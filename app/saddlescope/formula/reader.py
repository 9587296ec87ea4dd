"""Reading a formula: which words are functions, axes, constants, or products such as `xy`."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from saddlescope.cache import cached
from saddlescope.errors import InputError
from saddlescope.formula.graph import NODE_BYTES, Node, walk
from saddlescope.formula.parser import ARITIES, closest, function_named, parse, unknown
from saddlescope.formula.simplify import CONSTANTS, simplify
from saddlescope.formula.tokens import GREEK, Token, scan


@dataclass(frozen=True)
class Formula:
    typed: Node
    """As it was written, for typesetting."""
    graph: Node
    names: Mapping[str, int]
    """Each name, with the position of its first use."""
    heading: tuple[str, ...]
    """The names in a left side such as `L(w, b) =`."""


def _without_heading(tokens: list[Token]) -> tuple[tuple[str, ...], list[Token]]:
    shape = "".join({"WORD": "w", "EQUALS": "="}.get(token.kind, token.text[0]) for token in tokens[:8])
    match = re.match(r"w(\(w(,w)?\))?=", shape)
    if not match or tokens[match.end() - 1].text not in ("=", ":="):
        return (), tokens
    words = [token.text for token in tokens[1 : match.end()] if token.kind == "WORD"]
    return tuple(word.lower() if word in "XY" else word for word in words), tokens[match.end() :]


def _unglued(token: Token, arities: Mapping[str, int]) -> list[Token]:
    """cos2x is cos 2x, but log2x is log2 x."""
    match = re.fullmatch(r"([A-Za-z]+)(\d+)([A-Za-z]\w*)", token.text) if token.kind == "WORD" else None
    if (
        not match
        or not function_named(match[1], arities)
        or function_named(match[1] + match[2], arities)
        or token.text == "log1p"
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


def _likely_axes(words: set[str], glue: set[str]) -> set[str]:
    if any({"x", "y"} & set(_pieces(word, {"x", "y", *glue}) or ()) for word in words):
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
    heading, tokens = _without_heading([part for token in scan(text) for part in _unglued(token, arities)])
    words = {token.text for token in tokens if token.kind == "WORD"} - {*constants, *CONSTANTS, "E"}
    names = {*known, *heading} or _likely_axes(words, {"pi", "e", "ln", *arities})
    tokens = list(_sorted_words(tokens, names, constants, arities))
    typed = parse(tokens, len(text.rstrip()), arities)
    uses = [token for token in tokens if token.kind == "NAME" and token.text not in CONSTANTS]
    return Formula(typed, simplify(typed), {token.text: token.position for token in uses[::-1]}, heading)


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
