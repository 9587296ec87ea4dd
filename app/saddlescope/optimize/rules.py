"""A rule: its statements, and which of its names are state and which parameters."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from saddlescope import limits
from saddlescope.cache import cached
from saddlescope.errors import InputError
from saddlescope.formula.graph import NODE_BYTES, Node, apply, named, names_in, substitute, walk
from saddlescope.formula.parser import ARITIES_WITH_JUMPS, closest
from saddlescope.formula.reader import read_with
from saddlescope.formula.tokens import check_length, plain
from saddlescope.optimize.names import needs_of, unset_names
from saddlescope.optimize.reader import read_statements
from saddlescope.optimize.statements import (
    CALL,
    SHAPES,
    Block,
    Command,
    Function,
    Line,
    Start,
    Statement,
    flattened,
    formulas_of,
    targets,
)
from saddlescope.optimize.trajectory import Evaluations

GIVEN = ("theta", "g", "t")
IDENTITY = "I"
SEARCHES: dict[str, str] = tomllib.loads(Path(__file__).with_name("searches.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Rule:
    body: Block
    functions: Mapping[str, Function]
    """By the operator that calls each."""
    state: tuple[str, ...]
    """Names that may be read before they are assigned, or that have a starting value. The others start at 0."""
    parameters: Mapping[str, int]
    """Names that are never assigned, with the position of their first use."""
    reads_steps: bool
    """Whether it uses `steps`, the number of updates that the run makes."""
    reads_identity: bool
    optional: frozenset[str]
    """Parameters that need no value: I, and those that only an added search reads."""

    @cached_property
    def assigned(self) -> list[str]:
        return targets(self.body)

    @cached_property
    def statements(self) -> list[Statement]:
        """All of them, at any depth, its functions' too."""
        return list(
            flattened(self.body + tuple(each for function in self.functions.values() for each in function.body))
        )

    @cached_property
    def formulas(self) -> list[Line]:
        return [line for statement in self.statements for line in formulas_of(statement)]

    @cached_property
    def commands(self) -> list[Command]:
        return [statement for statement in self.statements if isinstance(statement, Command)]

    @property
    def can_stop(self) -> bool:
        return any(command.word == "stop" for command in self.commands)

    @cached_property
    def drawings(self) -> list[Command]:
        return [command for command in self.commands if command.word in (*SHAPES, "say")]

    @cached_property
    def is_plain(self) -> bool:
        """Whether it only assigns and draws, so that every step does the same."""
        return not self.functions and all(isinstance(each, Line) or each in self.drawings for each in self.body)

    @cached_property
    def updates(self) -> dict[str, Node]:
        """What one step of a plain rule makes of theta and of each state, in their old values, the parameters and t."""
        values = {named("g"): apply("grad", named("theta"))}
        for line in self.body:
            if isinstance(line, Line):
                values[named(line.name)] = substitute([line.graph], values)[0]
        return {name: values[named(name)] for name in ("theta", *self.state)}

    @cached_property
    def evaluations(self) -> Evaluations:
        """Those of a plain rule's step. Each point counts once, and only if theta comes to depend on the result."""
        needed = ["theta"]
        for name in needed:
            needed += [read for read in names_in([self.updates[name]]) if read in self.state and read not in needed]
        calls = Counter(node.op for node in walk(self.updates[name] for name in needed))
        return Evaluations(loss=calls["loss"], gradient=calls["grad"], hessian=calls["hessian"])


def with_searches(text: str) -> str:
    """The rule, followed by each of the SEARCHES that it calls and doesn't define itself."""
    code = re.sub("#.*", "", "".join(map(plain, text)))
    for name, search in SEARCHES.items():
        is_called = re.search(rf"(?<![A-Za-z_]){name}\s*[(\[{{]", code)
        if is_called and not re.search(rf"\bdef\s+{name}\b|\b{name}\s*([-+*/:]?=|←)", code):
            text += f"\n\n{search}"
    return text


@cached(lambda rule: 8_000 + 40 * NODE_BYTES * (len(rule.body) + 30 * len(rule.functions)))
def read_rule(text: str) -> Rule:
    check_length(text)
    statements = read_statements(with_searches(text))
    functions = {each.name + CALL: each for each in statements if isinstance(each, Function)}
    starts = tuple(each for each in statements if isinstance(each, Start))
    body = starts + tuple(each for each in statements if not isinstance(each, Function | Start))
    if len(functions) > limits.FUNCTIONS:
        raise InputError("many_functions", limit=limits.FUNCTIONS)
    assigned, needs = targets(body), needs_of(functions)
    at_the_start, started = unset_names(starts, set(GIVEN), needs)
    for name in filter(at_the_start.__contains__, assigned):
        raise InputError("start_reads", position=at_the_start[name], name=name[:40])
    if "theta" not in targets(body[len(starts) :]):
        near = next((line for line in body if isinstance(line, Line) and closest(line.name, ["theta"])), None)
        raise InputError("no_theta", position=near.position if near else len(text.rstrip()))
    for line in (start.line for start in starts if start.line.name in GIVEN):
        raise InputError("start_given", position=line.position, name=line.name)
    unset = unset_names(body[len(starts) :], started, needs)[0] | at_the_start
    unset = dict(sorted(unset.items(), key=lambda item: item[1]))
    state = dict.fromkeys([*targets(starts), *(name for name in unset if name in assigned)])
    parameters = {name: position for name, position in unset.items() if name not in assigned}
    reads_steps = parameters.pop("steps", None) is not None
    # In a rule of the first format, which had none of these, I is a parameter like any other.
    first_format = all(
        isinstance(each, Line) and all(node.op != "outer" for node in walk([each.typed])) for each in body
    )
    reads_identity = not first_format and parameters.pop(IDENTITY, None) is not None
    added = [uses for call, uses in needs.items() if functions[call].position > len(text)]
    optional = frozenset([IDENTITY]).union(*added)
    return Rule(body, functions, tuple(state), parameters, reads_steps, reads_identity, optional)


@cached(lambda _: 8_000 + 400 * NODE_BYTES)
def read_schedule(text: str) -> Line:
    formula = read_with(text, ("t", "steps"), (), ARITIES_WITH_JUMPS)
    for name, position in formula.names.items():
        if name not in ("t", "steps"):
            raise InputError("schedule_name", position=position, name=name[:40])
    return Line("", formula.typed, formula.graph, 0)
