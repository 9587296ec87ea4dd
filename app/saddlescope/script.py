"""A short PyTorch script that walks the same paths. It is written from graphs, never from users' text."""

import keyword
import math
from collections.abc import Callable, Iterator

from saddlescope.errors import InputError
from saddlescope.formula.graph import Node, fold, walk
from saddlescope.formula.rows import INPUT
from saddlescope.optimize.hyperparameters import hyperparameters_of
from saddlescope.optimize.recognition import recognise
from saddlescope.optimize.recorded_runner import RecordedRunner
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.rules import read_rule, read_schedule
from saddlescope.scene import Scene
from saddlescope.surfaces.losses import LOSSES, PREDICTION, row_formula

MOST_ROWS = 100_000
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
    "dot": "(({}) * ({})).sum()",
    "grad": "grad({})",
    "loss": "loss({})",
    "hessian": "eigen({})",
    "solve": "Q @ (Q.T @ (({1}) + 0 * theta) / ({0}))",
    "diag": "Q**2 @ ({})",
    "unit": "(torch.arange(len(theta)) + 1 == {}).double()",
    "times": "Q @ (Q.T @ (({1}) + 0 * theta) * ({0}))",
}
_TAKEN = {"torch", "np", "math", "F", "T", "Q", "X", "Y", "loss", "grad", "eigen", "path", "paths", "rows", "steps"}
_TAKEN |= {"noise", "keys", "batches", "draw", "optimizer", "print", "range", "list", "len", "float", "rate"}


def _name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name.rstrip("_") in _TAKEN else name


def _code(root: Node, rename: Callable[[str], str] = _name) -> str:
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
        return _FORMS.get(node.op, f"torch.{node.op}({{}})").format(*tensors), 5

    return fold([root], piece)[0][0]


def _loss_lines(scene: Scene) -> Iterator[str]:
    yield "def loss(theta):"
    yield f"    {', '.join(map(_name, scene.axes))}{',' if len(scene.axes) == 1 else ''} = theta"
    yield from (f"    {_name(name)} = T({value!r})" for name, value in scene.constants.items())
    graph = scene.source.formula.graph
    tied = (
        " + 0 * theta.sum()" if set(scene.axes).isdisjoint(scene.source.formula.names) else ""
    )  # autograd needs a use
    if scene.loss and (model := scene.surface.model):
        output = _code(model.output, lambda name: "X[rows]" if name == INPUT.name else _name(name))
        yield f"    {PREDICTION} = {output}{tied}"
        total = _code(row_formula(scene.loss).graph, lambda name: "Y[rows]" if name == "y" else name)
        yield f"    return ({total}).{'mean' if LOSSES[scene.loss].mean else 'sum'}()"
    else:
        yield f"    return {_code(graph)}{tied}"


def _gradient_lines(runner: RuleRunner) -> Iterator[str]:
    yield "def grad(theta):"
    yield "    g = torch.func.grad(loss)(theta.detach())" + (f" + {runner.noise!r} * draw" if runner.noise else "")
    yield f"    return g * min(1, {runner.clip!r} / g.norm())" if runner.clip else "    return g"


def _torch_twin(runner: RuleRunner) -> str | None:
    """The call in torch.optim that makes the same steps, if there is one that takes these settings."""
    known = recognise(runner.rule)
    if not known or not known.optimizer.torch:
        return None
    # With a schedule, torch.optim's momentum is another algorithm: it scales past steps by today's rate.
    if runner.schedule and (known.optimizer.name == "momentum" or known.names["lr"] != "lr"):
        return None
    accepted = all(
        0 < runner.params[each.name] < (1 if each.role == "momentum" or each.average else math.inf)
        for each in hyperparameters_of(runner.rule)
    )
    return known.optimizer.torch.format_map(known.in_its_names(runner.params)) if accepted else None


def _run_lines(runner: RuleRunner, title: str) -> Iterator[str]:
    rule, twin = read_rule(runner.rule), _torch_twin(runner)
    hessians = [node for node in walk([line.graph for line in rule.lines]) if node.op == "hessian"]
    if len(hessians) > 1:
        raise InputError("script_hessians", field="runs")
    if hessians:
        yield from (
            "def eigen(theta):",
            "    global Q",
            "    values, Q = torch.linalg.eigh(torch.func.hessian(loss)(theta))",
            "    return values",
            "",
            "",
        )
    yield f"theta = T({list(runner.start)!r})"
    if twin:
        yield f"optimizer = torch.optim.{twin}"
    else:
        yield from (f"{_name(name)} = T({value!r})" for name, value in runner.params.items())
        yield from (f"{_name(name)} = torch.zeros_like(theta)" for name in rule.state)
        if rule.reads_steps:
            yield f"{_name('steps')} = T(steps)"
    if runner.noise:
        yield f"noise = np.random.RandomState(np.random.PCG64([{runner.seed}, 0]))"
    if runner.batch:
        yield f"keys, batches = np.random.PCG64([{runner.seed}, 1]), []"
    yield from ("path = [theta.tolist()]", "for t in torch.arange(1.0, steps + 1):")
    if runner.batch:
        order = "np.argsort(keys.random_raw(len(X)) >> 20, kind='stable')" if runner.shuffle else "np.arange(len(X))"
        yield f"    batches = batches or list(torch.tensor({order}).split({runner.batch}))"
        yield "    rows = batches.pop(0)"
    if runner.noise:
        yield "    draw = T(noise.standard_normal(len(theta)))"
    if runner.schedule:
        factor = _code(read_schedule(runner.schedule).graph, lambda name: "T(steps)" if name == "steps" else name)
        rate = f"{runner.params['lr']!r} * ({factor})"
        yield f"    optimizer.param_groups[0]['lr'] = float({rate})" if twin else f"    lr = T({rate})"
    if twin:
        yield from ("    theta.grad = grad(theta)", "    optimizer.step()")
    else:
        yield "    g = grad(theta)"
        yield from (
            f"    {_name(line.name)} = {_code(line.graph)}" + (" + 0 * g" if line.graph.fixed else "")
            for line in rule.lines
        )
    yield from ("    path.append(theta.tolist())", "paths.append(path)", f"print({title!a}, path[-1])")


def pytorch_script(scene: Scene, titles: list[str]) -> str:
    """It leaves the points of each run that is not hidden in `paths`. A recorded run's are listed."""
    shown = [i for i, run in enumerate(scene.runs) if not run.hidden]
    lines = ["import numpy as np"] if any(scene.runs[i].noise or scene.runs[i].batch for i in shown) else []
    lines.append("import torch")
    if "huber" in f"{scene.source.text} {scene.loss}".lower():
        lines.append("import torch.nn.functional as F")
    lines += [
        "",
        "torch.set_default_dtype(torch.float64)",
        "T = lambda value: torch.as_tensor(value, dtype=torch.float64)",
    ]
    lines += [f"steps, paths = {scene.steps}, []"]
    if scene.data:
        rows = scene.data.table
        if len(rows) > MOST_ROWS:
            raise InputError("script_rows", field="data", limit=MOST_ROWS)
        lines += [f"X = T({rows.x.tolist()})", f"Y = T({rows.y.tolist()})"]
    lines += ["", "", *_loss_lines(scene)]
    defined: list[str] = []
    for runner, title in ((scene.runners()[i], titles[i]) for i in shown):
        if isinstance(runner, RecordedRunner):
            lines += ["", "", f"paths.append({runner.points.T.tolist()})", f"print({title!a}, paths[-1][-1])"]
            continue
        if (gradient := list(_gradient_lines(runner))) != defined:
            lines += ["", "", *(defined := gradient)]
        lines += ["", "", "rows = slice(None)"] if scene.data else ["", ""]
        lines += _run_lines(runner, title)
    return "\n".join(lines) + "\n"
