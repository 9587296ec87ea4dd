"""What a rule is made of: assignments, commands, and blocks under a heading."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from saddlescope.formula.graph import Node

SHAPES = {"point": (1,), "polygon": (2, 3), "circle": (1,), "model": (1,), "search": (1, 2, 3)}
"""What `draw` takes, with the numbers of arguments."""
CALL = "()"
"""It ends the operator of a call to a rule's own function, which may thus have any name."""


@dataclass(frozen=True)
class Line:
    """An assignment; or, without a name, a formula."""

    name: str
    typed: Node
    graph: Node
    position: int
    uses: dict[str, int] = field(default_factory=dict)
    """Where each name first stands in it."""


@dataclass(frozen=True)
class Command:
    word: str
    """`stop`, `return`, `swap`, `say`, or one of the SHAPES."""
    arguments: tuple[Line, ...]
    position: int
    text: str = ""


@dataclass(frozen=True)
class Start:
    line: Line


@dataclass(frozen=True)
class If:
    condition: Line
    then: "Block"
    otherwise: "Block" = ()


@dataclass(frozen=True)
class While:
    condition: Line
    most: int
    body: "Block"


@dataclass(frozen=True)
class Function:
    name: str
    arguments: tuple[str, ...]
    body: "Block"
    position: int


Statement = Line | Command | Start | If | While | Function
Block = tuple[Statement, ...]


def flattened(block: Block) -> Iterator[Statement]:
    """Each statement, and then those inside it."""
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from flattened(statement.then + statement.otherwise)
        elif isinstance(statement, While):
            yield from flattened(statement.body)


def only_stops(statement: Statement) -> bool:
    match statement:
        case If(_, (Command("stop"),), ()):
            return True
    return False


def formulas_of(statement: Statement) -> Sequence[Line]:
    """Its own, without those of its blocks."""
    match statement:
        case Line():
            return [statement]
        case Start(line) | If(line) | While(line):
            return [line]
        case Command():
            return statement.arguments
    return []


def targets(block: Block) -> list[str]:
    """The names that it may assign."""
    names = []
    for statement in flattened(block):
        swaps = isinstance(statement, Command) and statement.word == "swap"
        names += [line.typed.name if swaps else line.name for line in formulas_of(statement)]
    return [name for name in dict.fromkeys(names) if name]
