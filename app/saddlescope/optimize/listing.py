"""A rule as it is shown: MathML for each line."""

from collections.abc import Iterator

from saddlescope.formula.graph import apply, named
from saddlescope.formula.typeset import typeset, word
from saddlescope.optimize.statements import CALL, SHAPES, Block, Command, Function, If, Line, Start, Statement, While


def _words(text: str, *, between: bool = False) -> str:
    return f"<math>{word(text, between=between)}</math>"


def _formula(line: Line) -> str:
    return typeset(line.typed, line.name)


def _command(command: Command) -> str:
    if command.word in SHAPES:
        return _words("draw") + typeset(apply(command.word + CALL, *(line.typed for line in command.arguments)))
    arguments = "<math><mo>,</mo></math>".join(map(_formula, command.arguments))
    return _words(f"{command.word} {command.text}".strip()) + arguments


def loop_heading(loop: While) -> str:
    return _words("while") + _formula(loop.condition) + _words(f"(at most {loop.most})", between=True)


def _lines(statement: Statement, opening: str = "if") -> Iterator[tuple[int, str]]:
    def under(block: Block) -> Iterator[tuple[int, str]]:
        return ((depth + 1, markup) for each in block for depth, markup in _lines(each))

    match statement:
        case Line():
            yield 0, _formula(statement)
        case Start(line):
            yield 0, _words("start") + _formula(line)
        case Command():
            yield 0, _command(statement)
        case If(condition, (Command("stop"),), ()) if opening == "if":
            yield 0, _words("stop if") + _formula(condition)
        case If(condition, then, otherwise):
            yield 0, _words(opening) + _formula(condition)
            yield from under(then)
            if len(otherwise) == 1 and isinstance(otherwise[0], If):
                yield from _lines(otherwise[0], "elif")
            elif otherwise:
                yield from ((0, _words("else")), *under(otherwise))
        case While():
            yield from ((0, loop_heading(statement)), *under(statement.body))
        case Function(name, arguments, body):
            yield from ((0, _words("def") + typeset(apply(name + CALL, *map(named, arguments)))), *under(body))


def listing(block: Block) -> list[str]:
    indents = [
        (f'<math><mspace width="{depth}em"/></math>' if depth else "", markup)
        for each in block
        for depth, markup in _lines(each)
    ]
    return [indent + markup for indent, markup in indents]
