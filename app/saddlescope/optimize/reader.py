"""A rule's text to its statements. A block is indented under its heading."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.formula.graph import Node, apply, named, substitute
from saddlescope.formula.parser import ARITIES_WITH_JUMPS, function_named, parse, unknown
from saddlescope.formula.simplify import CONSTANTS, runnable
from saddlescope.formula.tokens import Token, plain, scan
from saddlescope.optimize.statements import CALL, SHAPES, Block, Command, Function, If, Line, Start, Statement, While

_APPLIED = {"grad": 1, "loss": 1, "hessian": 1, "norm": 1, "dot": 2, "solve": 2, "times": 2, "diag": 1, "unit": 1}
_BRACKETED = {"outer": 2, "inv": 1, "eigmin": 1, "eigmax": 1, "eigvec": 1}
"""These are functions only before a bracket, since a stored rule may use them as names."""
RULE_FUNCTIONS = _APPLIED | _BRACKETED
MATRIX_FUNCTIONS = {"hessian", "outer", "diag", "inv", "solve", "times", "eigmin", "eigmax", "eigvec"}
ARITIES_IN_RULES = ARITIES_WITH_JUMPS | RULE_FUNCTIONS
_COMPOUND = {"+=": "add", "-=": "sub", "*=": "mul", "/=": "div"}
_KEYWORD = re.compile(
    r"\s*(if|elif|else|while|def|start|stop|return|swap|draw|say)\b(?!\s*(?:[-+*/:]?=|←))\s*", re.IGNORECASE
)
_HEADINGS = ("if", "elif", "else", "while", "def")
_OTHERWISE_WRITTEN = {
    "eye": "I", "identity": "I", "det": "eigmin(H)*eigmax(H)", "mod": "a - b*floor(a/b)", "trace": "dot(diag(H), 1)",
    "transpose": "outer(s, y), dot(s, y)", "sum": "dot(v, 1)", "inverse": "inv(H)",
    "'": "outer(s, y), dot(s, y)", "@": "H*v, dot(s, y)", "%": "a - b*floor(a/b)", "!=": "not a == b",
    "for": "while …, at most 20:", "break": "while …, at most 20:", "continue": "if …:",
}  # fmt: skip
"""What people bring from textbooks and programs."""
_FOREIGN = re.compile(r"['@%]|!=|^\s*(for)\s.*:$|^\s*(break|continue)$")
_CAP = re.compile(r",?\s*\bat most\s+(\d+)(?:\s+(?:times|passes))?\s*$", re.IGNORECASE)


class _Piece(NamedTuple):
    """One statement or heading, without its keyword."""

    keyword: str
    text: str
    position: int
    """Of the text."""
    indent: float
    first: int
    """The position of its first character."""


def _pieces(text: str) -> Iterator[_Piece]:
    """What follows a heading on its line counts as indented under it."""
    for row in re.finditer(r"(?m)^[^\n#]+", "".join(map(plain, text))):
        indent: float = len(row[0].expandtabs(4)) - len(row[0].expandtabs(4).lstrip())
        for part in re.finditer(r"\s*say\s[^;]*|(?:[^;:]|:=)+:?|:", row[0]):
            words, position = part[0].rstrip(), row.start() + part.start()
            first, keyword = position + len(words) - len(words.lstrip()), _KEYWORD.match(words)
            word, skipped = (keyword[1].lower(), keyword.end()) if keyword else ("", 0)
            if word != "say" and (foreign := _FOREIGN.search(words)):
                found = foreign[1] or foreign[2] or foreign[0]
                raise InputError(
                    "written_as", position=position + words.index(found), found=found, form=_OTHERWISE_WRITTEN[found]
                )
            if word in _HEADINGS and not words.endswith(":"):
                raise InputError("heading_colon", position=position + len(words), word=word)
            rest = words[skipped:].removesuffix(":" if word in _HEADINGS else "")
            if word or rest.strip():
                yield _Piece(word, rest, position + skipped, indent, first)
            indent += 0.01 * (word in _HEADINGS)


def _split(tokens: list[Token], separator: str) -> list[list[Token]]:
    """At each separator that is outside all brackets."""
    groups: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += {"_OPEN": 1, "_CLOSE": -1}.get(token.kind, 0)
        if token.text == separator and not depth:
            groups.append([])
        else:
            groups[-1].append(token)
    return groups


def _looks_like_function(word: str) -> bool:
    """`beta(1 - m)` is a product, but `sqr(v)` must not become a parameter times v."""
    return not re.fullmatch(r"(lr|eps|alpha|beta|gamma|eta|lambda|mu|rho|theta|\w)_?\d*", word)


class _Reader:
    def __init__(self, text: str) -> None:
        self.pieces = list(_pieces(text))[::-1]
        firsts = [(piece.keyword, scan(piece.text, piece.position)) for piece in self.pieces if piece.keyword != "say"]
        self.assigned = {tokens[0].text for keyword, tokens in firsts if tokens and keyword in ("", "start")}
        self.defined: set[str] = set()
        self.own = {
            tokens[0].text + CALL: len(_split(tokens[2:-1], ",")) for word, tokens in firsts if tokens and word == "def"
        }

    def block(self, indent: float, depth: int) -> Block:
        """The statements that are indented further."""
        statements, first = [], self.pieces[-1] if self.pieces else None
        while first and self.pieces and self.pieces[-1].indent > indent:
            if depth and self.pieces[-1].indent != first.indent:  # a stored rule's own lines may stand anyhow
                raise InputError("indentation", position=self.pieces[-1].first)
            statements.append(self._statement(self.pieces.pop(), depth))
        return tuple(statements)

    def _body(self, heading: _Piece, depth: int) -> Block:
        if depth >= limits.BLOCK_DEPTH:
            raise InputError("too_deep", position=heading.first, limit=limits.BLOCK_DEPTH)
        body = self.block(heading.indent, depth + 1)
        if not body:
            raise InputError("empty_block", position=heading.first, word=heading.keyword)
        return body

    def _statement(self, piece: _Piece, depth: int) -> Statement:
        if piece.keyword in ("start", "def") and depth:
            raise InputError("not_in_a_block", position=piece.first, word=piece.keyword)
        match piece.keyword:
            case "":
                return self._assignment(piece)
            case "start":
                return Start(self._assignment(piece))
            case "if":
                return self._if(piece, depth)
            case "elif" | "else":
                raise InputError("lone_else", position=piece.first, word=piece.keyword)
            case "while":
                return self._while(piece, depth)
            case "def":
                return self._function(piece)
        return self._command(piece)

    def _if(self, piece: _Piece, depth: int) -> If:
        condition, then = self._condition(piece), self._body(piece, depth)
        following = self.pieces[-1] if self.pieces else None
        if not following or following.keyword not in ("elif", "else") or following.indent != piece.indent:
            return If(condition, then)
        if self.pieces.pop().keyword == "elif":
            return If(condition, then, (self._if(following, depth + 1),))
        if following.text.strip():
            raise InputError("unexpected", position=following.position, found=following.text.split()[0][:40])
        return If(condition, then, self._body(following, depth))

    def _while(self, piece: _Piece, depth: int) -> While:
        cap = _CAP.search(piece.text)
        if not cap or not 0 < float(cap[1]) <= limits.PASSES:
            raise InputError("loop_cap", position=piece.position + len(piece.text), limit=limits.PASSES)
        condition = self._condition(piece._replace(text=piece.text[: cap.start()]))
        return While(condition, int(float(cap[1])), self._body(piece, depth))

    def _function(self, piece: _Piece) -> Function:
        tokens = scan(piece.text, piece.position)
        names = [token.text for token in tokens if token.kind == "WORD"]
        if not re.fullmatch("WORD _OPEN WORD( _COMMA WORD)* _CLOSE", " ".join(token.kind for token in tokens)):
            raise InputError("function_heading", position=piece.position)
        if len(set(names[1:])) < len(names[1:]) or names[0] in self.defined:
            raise InputError("defined_twice", position=piece.position)
        self.defined.add(names[0])
        self.assigned.update(names[1:])
        return Function(names[0], tuple(names[1:]), self._body(piece, 0), piece.first)

    def _command(self, piece: _Piece) -> Statement:
        word, end = piece.keyword, piece.position + len(piece.text)
        if word == "say":
            return Command(word, (), piece.first, piece.text.strip("\"'“” ")[:40])
        if word == "stop" and (guard := re.match(r"if\b", piece.text)):
            condition = piece._replace(text=piece.text[guard.end() :], position=piece.position + guard.end())
            return If(self._condition(condition), (Command(word, (), piece.first),))
        tokens, counts = scan(piece.text, piece.position), {"stop": (0,), "return": (1,), "swap": (2,)} | SHAPES
        if word == "draw":
            if len(tokens) < 3 or tokens[0].text not in SHAPES or (tokens[1].text, tokens[-1].text) != ("(", ")"):
                raise InputError("unknown_shape", position=piece.position, shapes=", ".join(SHAPES))
            word, tokens = tokens[0].text, tokens[2:-1]
        arguments = [self._formula(group, end) for group in _split(tokens, ",")] if tokens else []
        if len(arguments) not in counts[word]:
            raise InputError("arity", position=piece.first, name=word, wanted=counts[word][-1], given=len(arguments))
        if word == "swap" and any(argument.typed.op != "name" for argument in arguments):
            raise InputError("swap_names", position=piece.position)
        return Command(word, tuple(arguments), piece.first)

    def _assignment(self, piece: _Piece) -> Line:
        tokens = scan(piece.text, piece.position)
        if len(tokens) < 2 or tokens[0].kind != "WORD" or tokens[1].kind != "EQUALS":
            raise InputError("not_an_assignment", position=piece.first)
        target, sign = tokens[:2]
        if target.text == "t":
            raise InputError("assigns_step", position=target.position)
        right = self._formula(tokens[2:], piece.position + len(piece.text))
        typed = apply(_COMPOUND[sign.text], named(target.text), right.typed) if sign.text in _COMPOUND else right.typed
        return Line(target.text, typed, runnable(typed), target.position, right.uses)

    def _condition(self, piece: _Piece) -> Line:
        """`not` binds closest, then `and`, then `or`."""
        end, uses = piece.position + len(piece.text), dict[str, int]()

        def negated(tokens: list[Token]) -> Node:
            denials = next((i for i, token in enumerate(tokens) if token.text != "not"), len(tokens))
            if word := next((token for token in tokens[denials:] if token.text in ("and", "or", "not")), None):
                raise InputError("bracketed_logic", position=word.position, word=word.text)
            test = self._formula(tokens[denials:], end)
            uses.update(test.uses | uses)
            return apply("not", test.typed) if denials % 2 else test.typed

        def joined(op: str, parts: Sequence[Node]) -> Node:
            return reduce(lambda a, b: apply(op, a, b), parts)

        choices = _split(scan(piece.text, piece.position), "or")
        typed = joined("either", [joined("both", [*map(negated, _split(choice, "and"))]) for choice in choices])
        return Line("", typed, runnable(typed), piece.first, uses)

    def _formula(self, tokens: list[Token], end: int) -> Line:
        words = list(self._sorted_words(tokens))
        typed = parse(words, end, ARITIES_IN_RULES | self.own)
        typed = substitute([typed], {apply(name): named(name) for name in CONSTANTS if name in self.assigned})[0]
        uses = {word.text: word.position for word in words[::-1]}
        return Line("", typed, runnable(typed), tokens[0].position, uses)

    def _sorted_words(self, tokens: list[Token]) -> Iterator[Token]:
        for token, following in zip(tokens, [*tokens[1:], Token("", "", 0)], strict=False):
            word, bracket, free = token.text, following.kind == "_OPEN", token.text not in self.assigned
            function = function_named(word, ARITIES_WITH_JUMPS | _APPLIED)
            applied = following.kind in ("WORD", "NUMBER", "_BAR") and free
            if token.kind != "WORD":
                yield token
            elif bracket and (word + CALL in self.own or (free and word in _BRACKETED)):
                yield Token("FUNCTION", word + CALL if word + CALL in self.own else word, token.position)
            elif function and (bracket or applied or (function == word and "POWER" in following.kind)):
                yield Token("FUNCTION", function, token.position)
            elif bracket and free and word.lower() in _OTHERWISE_WRITTEN:
                raise InputError(
                    "written_as", position=token.position, found=word, form=_OTHERWISE_WRITTEN[word.lower()]
                )
            elif bracket and free and _looks_like_function(word):
                raise unknown("unknown_function", word, ARITIES_IN_RULES, token.position)
            else:
                yield token._replace(kind="NAME")


def read_statements(text: str) -> Block:
    return _Reader(text).block(-1, 0)
