"""Recording a torch.optim.Optimizer on a scene."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch

from saddlescope import limits
from saddlescope.api.operations import as_scene
from saddlescope.errors import InputError
from saddlescope.optimize.trajectory import FARTHEST
from saddlescope.scene import Recorded, Run, Scene
from saddlescope.surfaces.formula_objective import FormulaObjective


def _differentiable(objective: FormulaObjective, theta: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The loss and the gradient. Some optimizers differentiate the gradient, so it carries the Hessian."""
    point = theta.detach().numpy().ravel().copy()
    with np.errstate(all="ignore"):
        loss, gradient = objective.loss_and_gradient(point)
        hessian = np.nan_to_num(objective.hessian(point), posinf=0, neginf=0)  # it is only ever multiplied by 0 here
    with torch.enable_grad():
        offset = (theta - theta.detach()).ravel()
        slope = torch.tensor(gradient) + torch.tensor(hessian) @ offset
        return torch.tensor(loss, dtype=torch.float64), slope.reshape(theta.shape)


def record(
    scene: Scene | Mapping[str, Any],
    optimizer: Callable[[list[torch.Tensor]], torch.optim.Optimizer],
    *,
    label: str | None = None,
    as_matrix: bool = False,
) -> Run:
    """The run of an optimizer from the scene's start, for the scene's steps, in double precision and on all rows.

    `optimizer` makes one from a list of parameters. That holds one vector, or with `as_matrix` a matrix of one row,
    which optimizers such as Muon need. The run ends early where it leaves the domain or diverges.
    """
    scene = as_scene(scene)
    if scene.steps > limits.RECORDED_STEPS:
        raise InputError("recorded_too_long", field="steps", limit=limits.RECORDED_STEPS)
    objective = FormulaObjective(scene.surface)
    theta = torch.nn.Parameter(torch.tensor([scene.start] if as_matrix else scene.start, dtype=torch.float64))
    made = optimizer([theta])
    if not callable(getattr(made, "step", None)):
        raise InputError("not_an_optimizer", field="optimizer")
    getattr(made, "train", lambda: None)()  # a schedule-free one refuses to step without it

    def closure() -> Any:
        loss, theta.grad = _differentiable(objective, theta)
        return loss

    points = [np.array(scene.start)]
    # Some optimizers call the closure, some read the gradient that they find, and some do both.
    while len(points) <= scene.steps and torch.isfinite(closure()) and abs(points[-1]).max() <= FARTHEST:
        made.step(closure)
        if not torch.isfinite(theta).all():
            break
        points.append(theta.detach().numpy().ravel().copy())
    theta.grad = None
    x, y = (*np.transpose(points).tolist(), None)[:2]
    return Run(recorded=Recorded(x=x, y=y), label=label or type(made).__name__)
