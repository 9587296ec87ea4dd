"""A short PyTorch script that walks the same paths. It is written from graphs, never from users' text."""

import math
from collections.abc import Iterator
from itertools import pairwise

from saddlescope.errors import InputError
from saddlescope.formula.rows import INPUTS
from saddlescope.networks.layout import Layout
from saddlescope.optimize.array_runner import ArrayRunner
from saddlescope.optimize.hyperparameters import hyperparameters_of
from saddlescope.optimize.recognition import recognise
from saddlescope.optimize.recorded_runner import RecordedRunner
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.rules import IDENTITY, read_rule, read_schedule
from saddlescope.optimize.settings import RuleSettings
from saddlescope.scene import Scene
from saddlescope.script.expressions import code, python_name
from saddlescope.script.rules import helpers, indented, statements
from saddlescope.surfaces.losses import LOSSES, PREDICTION, LossName, row_formula

MOST_ROWS, MOST_CELLS = 100_000, 1_000_000


def _total_line(loss: LossName) -> str:
    total = code(row_formula(loss).graph, lambda name: "Y[rows]" if name == "y" else name)
    return f"    return ({total}).{'mean' if LOSSES[loss].mean else 'sum'}()"


def _network_lines(layout: Layout) -> Iterator[str]:
    """theta is flat, as torch.nn.utils.parameters_to_vector makes it of Linear layers."""
    shapes = list(pairwise(layout.sizes))
    yield f"    parts = theta.split({[size for inputs, outputs in shapes for size in (outputs * inputs, outputs)]})"
    yield f"    h = X[rows].reshape(-1, {layout.sizes[0]})"
    for i, (inputs, outputs) in enumerate(shapes):
        sums = f"h @ parts[{2 * i}].view({outputs}, {inputs}).T + parts[{2 * i + 1}]"
        is_plain = i == len(shapes) - 1 or layout.activation == "linear"
        yield f"    h = {sums}" if is_plain else f"    h = torch.{layout.activation}({sums})"
    if layout.classifies:
        yield "    return torch.nn.functional.cross_entropy(h, Y[rows].long())"
    else:
        yield from (f"    {PREDICTION} = h[:, 0]", _total_line(layout.loss))


def _first_weights(layout: Layout, seed: int) -> str:
    counts = [outputs * (inputs + 1) for inputs, outputs in pairwise(layout.sizes)]
    bounds = f"np.repeat([inputs**-0.5 for inputs in {layout.sizes[:-1]}], {counts})"
    return f"{bounds} * np.random.RandomState({seed}).uniform(-1, 1, {layout.weight_count})"


def _loss_lines(scene: Scene) -> Iterator[str]:
    yield "def loss(theta):"
    if scene.network:
        yield from _network_lines(scene.source.layout)
        return
    parameters = scene.source.parameters
    yield f"    {', '.join(map(python_name, parameters))}{',' if len(parameters) == 1 else ''} = theta"
    held = {name: value for name, value in scene.constants.items() if name not in parameters}
    yield from (f"    {python_name(name)} = T({value!r})" for name, value in held.items())
    graph = scene.source.formula.graph
    tied = (
        " + 0 * theta.sum()" if set(parameters).isdisjoint(scene.source.formula.names) else ""
    )  # autograd needs a use
    if scene.loss and (model := scene.source.surface.model):
        several = len(scene.source.rows.training.features) > 1
        inputs = {name.name: f"X[rows, {i}]" if several else "X[rows]" for i, name in enumerate(INPUTS)}
        yield f"    {PREDICTION} = {code(model.output, lambda name: inputs.get(name) or python_name(name))}{tied}"
        yield _total_line(scene.loss)
    else:
        yield f"    return {code(graph)}{tied}"


def _gradient_lines(runner: RuleSettings) -> Iterator[str]:
    yield "def grad(theta):"
    yield "    g = torch.func.grad(loss)(theta.detach())" + (f" + {runner.noise!r} * draw" if runner.noise else "")
    yield f"    return g * min(1, {runner.clip!r} / g.norm())" if runner.clip else "    return g"


def _torch_twin(runner: RuleSettings) -> str | None:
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


def _run_lines(scene: Scene, runner: RuleRunner | ArrayRunner, title: str) -> Iterator[str]:
    rule, twin = read_rule(runner.rule), _torch_twin(runner)
    first = _first_weights(scene.source.layout, scene.network.seed) if scene.network else list(map(float, runner.start))
    yield f"theta = T({first})"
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
        yield from indented(stoppable if rule.can_stop else step)
    if scene.network:  # every step's weights would fill the memory
        yield from (
            "paths.append([path[0], theta.tolist()])",
            "rows = slice(None)",
            f"print({title!a}, float(loss(theta)))",
        )
    else:
        yield from ("    path.append(theta.tolist())", "paths.append(path)", f"print({title!a}, path[-1])")


def pytorch_script(scene: Scene, titles: list[str]) -> str:
    """It leaves the points of each run that is not hidden in `paths`. A network's has only its first and last."""
    scene.refuse_grid()
    shown = [i for i, run in enumerate(scene.runs) if not run.hidden]
    is_random = scene.network or any(scene.runs[i].noise or scene.runs[i].batch for i in shown)
    lines = ["import numpy as np"] if is_random else []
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
        rows = scene.source.rows.training
        if len(rows) > (most := min(MOST_ROWS, MOST_CELLS // len(rows.features))):
            raise InputError("script_rows", field="data", limit=most)
        lines += [
            f"X = T({(rows.features.T if len(rows.features) > 1 else rows.x).tolist()})",
            f"Y = T({rows.y.tolist()})",
        ]
    lines += ["", "", *_loss_lines(scene)]
    lines += helpers([read_rule(scene.runs[i].text) for i in shown if not scene.runs[i].recorded])
    defined: list[str] = []
    runners = scene.training.runners if scene.network else scene.runners()
    for runner, title in ((runners[i], titles[i]) for i in shown):
        if isinstance(runner, RecordedRunner):
            lines += ["", "", f"paths.append({runner.points.T.tolist()})", f"print({title!a}, paths[-1][-1])"]
            continue
        assert isinstance(runner, RuleRunner | ArrayRunner)
        if (gradient := list(_gradient_lines(runner))) != defined:
            lines += ["", "", *(defined := gradient)]
        lines += ["", "", "rows = slice(None)"] if scene.data else ["", ""]
        lines += _run_lines(scene, runner, title)
    return "\n".join(lines) + "\n"
