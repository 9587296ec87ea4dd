"""A short PyTorch script that walks the same paths. It is written from graphs, never from users' text."""

import math
from collections.abc import Iterator

from saddlescope.errors import InputError
from saddlescope.formula.rows import INPUT
from saddlescope.optimize.hyperparameters import hyperparameters_of
from saddlescope.optimize.recognition import recognise
from saddlescope.optimize.recorded_runner import RecordedRunner
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.rules import IDENTITY, read_rule, read_schedule
from saddlescope.scene import Scene
from saddlescope.script.expressions import code, python_name
from saddlescope.script.rules import helpers, indented, statements
from saddlescope.surfaces.losses import LOSSES, PREDICTION, row_formula

MOST_ROWS = 100_000


def _loss_lines(scene: Scene) -> Iterator[str]:
    yield "def loss(theta):"
    yield f"    {', '.join(map(python_name, scene.axes))}{',' if len(scene.axes) == 1 else ''} = theta"
    yield from (f"    {python_name(name)} = T({value!r})" for name, value in scene.constants.items())
    graph = scene.source.formula.graph
    tied = (
        " + 0 * theta.sum()" if set(scene.axes).isdisjoint(scene.source.formula.names) else ""
    )  # autograd needs a use
    if scene.loss and (model := scene.surface.model):
        output = code(model.output, lambda name: "X[rows]" if name == INPUT.name else python_name(name))
        yield f"    {PREDICTION} = {output}{tied}"
        total = code(row_formula(scene.loss).graph, lambda name: "Y[rows]" if name == "y" else name)
        yield f"    return ({total}).{'mean' if LOSSES[scene.loss].mean else 'sum'}()"
    else:
        yield f"    return {code(graph)}{tied}"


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
    yield f"theta = T({list(runner.start)!r})"
    if twin:
        yield f"optimizer = torch.optim.{twin}"
    else:
        yield from (f"{python_name(name)} = T({value!r})" for name, value in runner.params.items())
        yield from (f"{python_name(name)} = torch.zeros_like(theta)" for name in rule.state)
        if rule.reads_identity:
            yield f"{IDENTITY} = T(1)"
        if rule.reads_steps:
            yield f"{python_name('steps')} = T(steps)"
    if runner.noise:
        yield f"noise = np.random.RandomState(np.random.PCG64([{runner.seed}, 0]))"
    if runner.batch:
        yield f"keys, batches = np.random.PCG64([{runner.seed}, 1]), []"
    yield from statements(() if twin else tuple(rule.functions.values()))
    yield from ("path = [theta.tolist()]", "for t in torch.arange(1.0, steps + 1):")
    if runner.batch:
        order = "np.argsort(keys.random_raw(len(X)) >> 20, kind='stable')" if runner.shuffle else "np.arange(len(X))"
        yield f"    batches = batches or list(torch.tensor({order}).split({runner.batch}))"
        yield "    rows = batches.pop(0)"
    if runner.noise:
        yield "    draw = T(noise.standard_normal(len(theta)))"
    if runner.schedule:
        factor = code(read_schedule(runner.schedule).graph, lambda name: "T(steps)" if name == "steps" else name)
        rate = f"{runner.params['lr']!r} * ({factor})"
        yield f"    optimizer.param_groups[0]['lr'] = float({rate})" if twin else f"    lr = T({rate})"
    if twin:
        yield from ("    theta.grad = grad(theta)", "    optimizer.step()")
    else:
        step = ["g = grad(theta)", *statements(rule.body)]
        stoppable = ["try:", *indented(step), "except StopIteration:", "    break"]
        yield from indented(stoppable if runner.recurrence.can_stop else step)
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
    lines += helpers([read_rule(scene.runs[i].text) for i in shown if not scene.runs[i].recorded])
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
