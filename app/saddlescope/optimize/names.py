"""Which names a rule reads where they may have no value yet. Those are its state and its parameters."""

from collections.abc import Mapping

from saddlescope.errors import InputError
from saddlescope.formula.graph import names_in
from saddlescope.optimize.statements import (
    Block,
    Command,
    Function,
    If,
    Line,
    Start,
    While,
    flattened,
    formulas_of,
    targets,
)

Uses = dict[str, int]
"""Names, each with the position of its first use."""


def unset_names(block: Block, known: set[str], needs: Mapping[str, Uses]) -> tuple[Uses, set[str]]:
    """Also gives the names that surely have a value after the block. `needs` says what each function reads."""
    unset: Uses = {}
    for statement in block:
        for line in formulas_of(statement):
            reads = {name: line.uses[call] for call in needs if call in line.uses for name in needs[call]}
            reads |= {name: line.uses.get(name, line.position) for name in names_in([line.typed])}
            unset = {name: position for name, position in reads.items() if name not in known} | unset
        match statement:
            case Line(name) | Start(Line(name)):
                known = known | {name}
            case If(_, then, otherwise):
                (first, known_then), (second, known_otherwise) = (
                    unset_names(each, known, needs) for each in (then, otherwise)
                )
                unset, known = second | first | unset, known_then & known_otherwise
            case While(_, _, body):
                unset = unset_names(body, known, needs)[0] | unset
            case Command("return", _, position):
                raise InputError("return_last", position=position)
    return unset, known


def needs_of(functions: Mapping[str, Function]) -> dict[str, Uses]:
    """The names that each function takes from the rule, also through those that it calls."""
    needs: dict[str, Uses] = {}

    def visit(call: str, callers: tuple[str, ...]) -> Uses:
        function = functions[call]
        if call in callers:
            raise InputError("calls_itself", position=function.position, name=function.name[:40])
        if call not in needs:
            *body, last = function.body
            if not isinstance(last, Command) or last.word != "return":
                raise InputError("return_last", position=function.position)
            own = unset_names((*body, *last.arguments), set(function.arguments), {})[0]
            for name in filter(own.__contains__, targets(function.body)):
                raise InputError("unset_in_function", position=own[name], name=name[:40])
            used = {word for each in flattened(function.body) for line in formulas_of(each) for word in line.uses}
            for other in filter(used.__contains__, functions):
                own = visit(other, (*callers, call)) | own
            needs[call] = own
        return needs[call]

    return {call: visit(call, ()) for call in functions}
