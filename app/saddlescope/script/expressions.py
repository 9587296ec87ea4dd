"""A graph as a Python expression on tensors."""

import keyword
from collections.abc import Callable

from saddlescope.formula.graph import Node, fold
from saddlescope.optimize.statements import CALL

_INFIX = {
    "lt": ("<", 0),
    "le": ("<=", 0),
    "eq": ("==", 0),
    "add": ("+", 1),
    "sub": ("-", 1),
    "mul": ("*", 2),
    "div": ("/", 2),
    "pow": ("**", 4),
    "powi": ("**", 4),
}
_FORMS = {
    "softplus": "torch.logaddexp({0}, T(0))",
    "huber": "F.huber_loss({0}, 0 * ({0}), reduction='none')",
    "odd_power": "(torch.sign({0}) * torch.abs({0})**{1})",
    "min": "torch.minimum({}, {})",
    "max": "torch.maximum({}, {})",
    "where": "torch.where(({}) != 0, {}, {})",
    "norm": "torch.linalg.vector_norm({})",
    "dot": "(({}) * ({})).expand(len(theta)).sum()",
    "grad": "grad({})",
    "loss": "loss({})",
    "hessian": "hessian({})",
    "outer": "Matrix(torch.outer(({}) + 0 * theta, ({}) + 0 * theta))",
    "solve": "matrix({}).solve(({}) + 0 * theta)",
    "times": "(matrix({}).entries @ (({}) + 0 * theta))",
    "diag": "matrix({}).entries.diag()",
    "eigmin": "matrix({}).spectrum[0].min()",
    "eigmax": "matrix({}).spectrum[0].max()",
    "eigvec": "matrix({}).lowest_vector()",
    "unit": "(torch.arange(len(theta)) + 1 == {}).double()",
    "not": "(not holds({}))",
    "both": "(holds({}) and holds({}))",
    "either": "(holds({}) or holds({}))",
}
_TAKEN = {"torch", "np", "math", "F", "T", "X", "Y", "loss", "grad", "hessian", "path", "paths", "rows", "steps"}
_TAKEN |= {"noise", "keys", "batches", "draw", "optimizer", "print", "range", "list", "len", "float", "rate"}
_TAKEN |= {"Matrix", "matrix", "holds", "StopIteration", "isinstance", "classmethod", "bool", "next", "min"}


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name.rstrip("_") in _TAKEN else name


def function_name(call: str) -> str:
    """No name in a rule begins with an underscore."""
    return f"_{call.removesuffix(CALL)}"


def code(root: Node, rename: Callable[[str], str] = python_name) -> str:
    def piece(node: Node, args: list[tuple[str, int]]) -> tuple[str, int]:
        def operand(i: int, level: int) -> str:
            return args[i][0] if args[i][1] >= level else f"({args[i][0]})"

        if not args:
            return (
                (rename(node.name), 5)
                if node.name
                else (repr(node.value).removesuffix(".0"), 3 if node.value < 0 else 5)
            )
        if node.op == "neg":
            return f"-{operand(0, 3)}", 3
        if node.op in _INFIX:
            sign, level = _INFIX[node.op]
            text = f"{operand(0, level + (level in (0, 4)))} {sign} {operand(1, level + 1)}"
            return (f"({text}).double()", 5) if level == 0 else (text.replace(" ** ", "**"), level)
        tensors = [f"T({text})" if arg.fixed else text for (text, _), arg in zip(args, node.args, strict=True)]
        if node.op.endswith(CALL):
            return f"{function_name(node.op)}({', '.join(tensors)})", 5
        return _FORMS.get(node.op, f"torch.{node.op}({{}})").format(*tensors), 5

    return fold([root], piece)[0][0]
