"""A rule's statements as Python."""

from collections.abc import Iterator
from pathlib import Path

from saddlescope.formula.graph import walk
from saddlescope.optimize.reader import MATRIX_FUNCTIONS
from saddlescope.optimize.rules import Rule
from saddlescope.optimize.statements import (
    CALL,
    Block,
    Command,
    Function,
    If,
    Line,
    Start,
    Statement,
    While,
)
from saddlescope.script.expressions import code, function_name, python_name


def indented(lines: Iterator[str] | list[str]) -> list[str]:
    return [f"    {line}" for line in lines] or ["    pass"]


def _value(line: Line) -> str:
    return f"T({code(line.graph)})" if line.graph.fixed else code(line.graph)


def _statement(statement: Statement) -> list[str]:
    match statement:
        case Line("theta") if _may_be_a_number(statement):
            return [f"theta = ({_value(statement)}).expand(len(path[0]))"]
        case Line(name):
            return [f"{python_name(name)} = {_value(statement)}"]
        case Start(line):
            return ["if t == 1:", *indented(_statement(line))]
        case If(condition, then, otherwise):
            rest = ["else:", *indented(statements(otherwise))] if otherwise else []
            return [f"if holds({_value(condition)}):", *indented(statements(then)), *rest]
        case While(condition, most, body):
            test = [f"if not holds({_value(condition)}) or _ == {most}:", "    break"]
            return [f"for _ in range({most + 1}):", *indented([*test, *statements(body)])]
        case Function(name, arguments, body):
            return [
                f"def {function_name(name + CALL)}({', '.join(map(python_name, arguments))}):",
                *indented(statements(body)),
            ]
        case Command("stop"):
            return ["raise StopIteration"]
        case Command("return", (result,)):
            return [f"return {_value(result)}"]
        case Command("swap", arguments):
            a, b = map(_value, arguments)
            return [f"{a}, {b} = {b}, {a}"]
    return []


def _may_be_a_number(line: Line) -> bool:
    """Unless it adds something to theta."""
    node = line.graph
    while node.op in ("add", "sub"):
        node = node.args[0]
    return node.name != "theta"


def statements(block: Block) -> list[str]:
    return [line for statement in block for line in _statement(statement)]


def helpers(rules: list[Rule]) -> list[str]:
    """The definitions that these rules' Python needs."""
    graphs = [line.graph for rule in rules for line in rule.formulas]
    lines = (
        []
        if all(rule.is_plain for rule in rules)
        else ["", "", "def holds(condition):", "    return bool((T(condition) != 0).all())"]
    )
    if any(node.op in MATRIX_FUNCTIONS for graph in graphs for node in walk([graph])):
        lines += ["", "", *Path(__file__).with_name("matrices.txt").read_text("utf-8").splitlines()]
    return lines
