"""Reading a rule: assignments, one a line, in the language of formulas."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from saddlescope.cache import cached
from saddlescope.errors import InputError
from saddlescope.formula.graph import NODE_BYTES, Node, apply, named, names_in, substitute, walk
from saddlescope.formula.parser import ARITIES_WITH_JUMPS, closest, function_named, parse, unknown
from saddlescope.formula.reader import read_with
from saddlescope.formula.simplify import CONSTANTS, runnable
from saddlescope.formula.tokens import Token, check_length, scan
from saddlescope.optimize.trajectory import Evaluations

RULE_FUNCTIONS = {"grad": 1, "loss": 1, "hessian": 1, "norm": 1, "dot": 2, "solve": 2, "times": 2, "diag": 1, "unit": 1}
ARITIES_IN_RULES = ARITIES_WITH_JUMPS | RULE_FUNCTIONS
_COMPOUND = {"+=": "add", "-=": "sub", "*=": "mul", "/=": "div"}
GIVEN = ("theta", "g", "t")


@dataclass(frozen=True)
class Line:
    name: str
    typed: Node
    graph: Node
    position: int


@dataclass(frozen=True)
class Rule:
    lines: tuple[Line, ...]
    state: tuple[str, ...]
    """Names that are read before they are assigned. They start at 0."""
    parameters: Mapping[str, int]
    """Names that are never assigned, with the position of their first use."""
    reads_steps: bool
    """Whether it uses `steps`, the number of updates that the run makes."""

    @cached_property
    def updates(self) -> dict[str, Node]:
        """What one step makes of theta and of each state, in their old values, the parameters and t."""
        values = {named("g"): apply("grad", named("theta"))}
        for line in self.lines:
            values[named(line.name)] = substitute([line.graph], values)[0]
        return {name: values[named(name)] for name in ("theta", *self.state)}

    @cached_property
    def evaluations(self) -> Evaluations:
        """Those of one step. Each point counts once, and only if theta comes to depend on the result."""
        needed = ["theta"]
        for name in needed:
            needed += [read for read in names_in([self.updates[name]]) if read in self.state and read not in needed]
        calls = Counter(node.op for node in walk(self.updates[name] for name in needed))
        return Evaluations(loss=calls["loss"], gradient=calls["grad"], hessian=calls["hessian"])


def _sorted_words(tokens: list[Token], assigned: set[str]) -> Iterator[Token]:
    for token, following in zip(tokens, [*tokens[1:], Token("", "", 0)], strict=False):
        function = function_named(token.text, ARITIES_IN_RULES)
        applied = following.kind in ("WORD", "NUMBER", "_BAR") and token.text not in assigned
        if token.kind != "WORD":
            yield token
        elif function and (
            following.kind == "_OPEN" or applied or (function == token.text and "POWER" in following.kind)
        ):
            yield Token("FUNCTION", function, token.position)
        elif following.kind == "_OPEN" and _looks_like_function(token.text, assigned):
            raise unknown("unknown_function", token.text, ARITIES_IN_RULES, token.position)
        else:
            yield token._replace(kind="NAME")


def _looks_like_function(word: str, assigned: set[str]) -> bool:
    """`beta(1 - m)` is a product, but `sqr(v)` must not become a parameter times v."""
    letter = re.fullmatch(r"(lr|eps|alpha|beta|gamma|eta|lambda|mu|rho|theta|\w)_?\d*", word)
    return not letter and word not in assigned


def _line(tokens: list[Token], end: int, assigned: set[str]) -> tuple[Line, list[Token]]:
    if len(tokens) < 2 or tokens[0].kind != "WORD" or tokens[1].kind != "EQUALS":
        raise InputError("not_an_assignment", position=tokens[0].position)
    target, sign = tokens[:2]
    if target.text == "t":
        raise InputError("assigns_step", position=target.position)
    right = list(_sorted_words(tokens[2:], assigned))
    typed = parse(right, end, ARITIES_IN_RULES)
    typed = substitute([typed], {apply(name): named(name) for name in CONSTANTS if name in assigned})[0]
    if sign.text in _COMPOUND:
        typed = apply(_COMPOUND[sign.text], named(target.text), typed)
    return Line(target.text, typed, runnable(typed), target.position), right


@cached(lambda rule: 8_000 + 40 * NODE_BYTES * len(rule.lines))
def read_rule(text: str) -> Rule:
    check_length(text)
    pieces = [match for match in re.finditer(r"#.*|[^\n;；#]+", text) if not match[0].startswith("#")]
    scanned = [
        (tokens, piece.start() + len(piece[0].rstrip()))
        for piece in pieces
        if (tokens := scan(piece[0], piece.start()))
    ]
    assigned = {tokens[0].text for tokens, _ in scanned}
    lines, state, parameters, known = [], [], {}, set(GIVEN)
    for tokens, end in scanned:
        line, words = _line(tokens, end, assigned)
        for name in names_in([line.typed]):
            if name not in known and name in assigned:
                state.append(name)
            elif name not in known:
                parameters[name] = next(word.position for word in words if word.text == name)
            known.add(name)
        known.add(line.name)
        lines.append(line)
    if "theta" not in assigned:
        near = next((line for line in lines if closest(line.name, ["theta"])), None)
        raise InputError("no_theta", position=near.position if near else len(text.rstrip()))
    reads_steps = parameters.pop("steps", None) is not None
    return Rule(tuple(lines), tuple(state), parameters, reads_steps)


@cached(lambda _: 8_000 + 400 * NODE_BYTES)
def read_schedule(text: str) -> Line:
    formula = read_with(text, ("t", "steps"), (), ARITIES_WITH_JUMPS)
    for name, position in formula.names.items():
        if name not in ("t", "steps"):
            raise InputError("schedule_name", position=position, name=name[:40])
    return Line("", formula.typed, formula.graph, 0)
