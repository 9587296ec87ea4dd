"""The error surface of any torch.nn.Module."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import Never

import numpy as np
import torch
from tqdm.auto import tqdm

from saddlescope.arrays import Floats, rounded
from saddlescope.errors import InputError
from saddlescope.networks import directions
from saddlescope.networks.plane import Plane
from saddlescope.scene import Recorded, Run, Scene
from saddlescope.surfaces.sampler import sampled_picture
from saddlescope.surfaces.spectrum import top_eigenvalues
from saddlescope.surfaces.surface import View, lattice
from saddlescope.text import Message
from saddlescope.torch.borrowed import Loss, ModelLoss, borrowed

_SIDE = 65
_DIGITS = 7
"""Of the grid's losses, so that it fits into a link."""


class _ModelPlane:
    """A surface. Its work is the user's own, so no budget applies."""

    cache_key: Hashable = None
    dimension, point_work = 2, 0.0

    def __init__(self, model: ModelLoss, plane: Plane, bar: "tqdm[Never]") -> None:
        self._model, self._bar = model, bar
        self._origin, self._u, self._v = map(model.shaped, (plane.origin, *plane.directions))

    def losses(self, points: Floats) -> Floats:
        self._bar.total = (self._bar.total or 0) + len(points)
        losses = np.empty(len(points))
        for i, (x, y) in enumerate(points.tolist()):
            self._model.move(self._origin, (x, self._u), (y, self._v))
            losses[i] = self._model.present_loss()
            self._bar.update()
        return losses


def _eigenvalues(model: ModelLoss, point: Floats, count: int) -> tuple[float, ...] | None:
    try:
        return tuple(rounded(value, _DIGITS) for value in top_eigenvalues(model, point, count)) or None
    except RuntimeError as error:  # as where a layer has no second derivative
        warnings.warn(str(Message("error.no_model_hessian", reason=str(error)[:200])), stacklevel=3)
        return None


def landscape(
    model: torch.nn.Module,
    loss: Loss,
    *,
    checkpoints: Sequence[Mapping[str, torch.Tensor]] = (),
    view: View | None = None,
    samples: int = 1_000,
    eigenvalues: int = 3,
    seed: int = 0,
    progress: bool = True,
) -> Scene:
    """The scene of a model: its loss on a plane through its weights, and the path of its `checkpoints`, oldest first.

    `loss(model)` gives a scalar tensor, and should use the same data each time. The plane holds the checkpoints'
    principal components and passes through the last. With fewer than two, it has random directions from the `seed`.
    At most `samples` losses are worked out for the picture. The largest `eigenvalues` are those at the plane's origin.
    """
    if not isinstance(checkpoints, Sequence):
        raise InputError("not_checkpoints", field="checkpoints")
    objective, weights, losses = ModelLoss(model, loss), list[Floats](), list[float]()
    with borrowed(model), tqdm(total=len(checkpoints), unit=" losses", disable=not progress, leave=False) as bar:
        for number, checkpoint in enumerate(checkpoints, 1):  # it ends with the last one's buffers, which then stay
            objective.load(checkpoint, number)
            weights.append(objective.flat())
            losses.append(objective.present_loss())
            bar.update()
        path = np.array(weights or [objective.flat()])
        weights.clear()
        if not np.isfinite(path).all():
            raise InputError("weights_not_finite", field="checkpoints")
        if len(path) > 1:
            plane = directions.principal_plane([path])
        else:
            plane = directions.random_plane([tuple(each.shape) for each in objective.parameters], path[0], seed)
        places = plane.places_of(path).astype(float) if len(path) > 1 else np.zeros((1, 2))
        view = view or directions.view_of(places, is_random=len(path) == 1)
        picture = sampled_picture(_ModelPlane(objective, plane, bar), view, samples, _SIDE)
        top = _eigenvalues(objective, plane.origin, eigenvalues) if eigenvalues else None
        losses = losses or [objective.loss(plane.origin)]
    x, y = (ticks.tolist() for ticks in lattice(view, _SIDE)[0])
    spread = float(np.square(path - path.mean(axis=0)).sum(dtype=float))
    grid = {
        "x": x,
        "y": y,
        "loss": [[rounded(value, _DIGITS) for value in row] for row in picture.loss.tolist()],
        "eigenvalues": top,
        "held": min(1.0, float(len(places) * places.var(axis=0).sum()) / spread) if spread else None,
        "samples": None if picture.final else int(picture.worked_out.sum()),
    }
    run = Run(recorded=Recorded(x=places[:, 0].tolist(), y=places[:, 1].tolist(), loss=tuple(losses)))
    return Scene.model_validate({"grid": grid, "runs": [run.replaced(label=type(model).__name__)]})
