"""A user's model as an objective, for as long as it is borrowed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from saddlescope.arrays import Floats
from saddlescope.errors import InputError
from saddlescope.surfaces.objective import Objective

Loss = Callable[[Any], torch.Tensor]


@contextmanager
def borrowed(model: torch.nn.Module) -> Iterator[None]:
    """In evaluation mode. Whatever happens, its weights, buffers and modes are put back."""
    tensors = [*model.parameters(), *model.buffers()]
    values, modes = [each.detach().clone() for each in tensors], {each: each.training for each in model.modules()}
    try:
        model.eval()
        yield
    finally:
        with torch.no_grad():
            for tensor, value in zip(tensors, values, strict=True):
                tensor.copy_(value)
        for module, training in modes.items():
            module.training = training


class ModelLoss(Objective):
    """Over the parameters that are not frozen. One that several layers share counts once."""

    def __init__(self, model: torch.nn.Module, loss: Loss) -> None:
        self._model, self._loss = model, loss
        self.parameters = [each for each in model.parameters() if each.requires_grad]
        if not self.parameters:
            raise InputError("no_trainable_weights", field="model")
        is_double = any(each.dtype == torch.float64 for each in self.parameters)
        self._flat_type = torch.float64 if is_double else torch.float32

    @property
    def dimension(self) -> int:
        return sum(each.numel() for each in self.parameters)

    def flat(self, tensors: list[torch.Tensor] | None = None) -> Floats:
        """The weights, or tensors of their shapes."""
        parts = [each.detach().ravel().to("cpu", self._flat_type) for each in tensors or self.parameters]
        return np.asarray(torch.cat(parts).numpy())

    def shaped(self, flat: Floats) -> list[torch.Tensor]:
        """Each on its parameter's device, and in its precision."""
        parts = torch.split(torch.from_numpy(flat), [each.numel() for each in self.parameters])
        return [part.view_as(like).to(like) for part, like in zip(parts, self.parameters, strict=True)]

    def load(self, checkpoint: Mapping[str, torch.Tensor], number: int) -> None:
        try:
            self._model.load_state_dict(checkpoint)
        except (RuntimeError, TypeError) as error:
            reason = " ".join(str(error).split())[:300]
            raise InputError("bad_checkpoint", field="checkpoints", number=number, reason=reason) from None

    @torch.no_grad()
    def move(self, origin: list[torch.Tensor], *steps: tuple[float, list[torch.Tensor]]) -> None:
        """To the origin plus some multiples of directions."""
        for i, parameter in enumerate(self.parameters):
            parameter.copy_(origin[i])
            for size, direction in steps:
                parameter.add_(direction[i], alpha=size)

    def _value(self) -> torch.Tensor:
        value = self._loss(self._model)
        if not isinstance(value, torch.Tensor) or value.numel() != 1:
            raise InputError("not_a_scalar_loss", field="loss")
        return value

    @torch.no_grad()
    def present_loss(self) -> float:
        return float(self._value())

    def loss(self, point: Floats) -> float:
        self.move(self.shaped(point))
        return self.present_loss()

    def _slopes(self, value: torch.Tensor, *, again: bool = False) -> list[torch.Tensor]:
        return list(torch.autograd.grad(value, self.parameters, create_graph=again, materialize_grads=True))

    @torch.enable_grad()
    def gradient(self, point: Floats) -> Floats:
        self.move(self.shaped(point))
        return self.flat(self._slopes(self._value()))

    @torch.enable_grad()
    def hessian_times(self, point: Floats, vector: Floats) -> Floats:
        self.move(self.shaped(point))
        with sdpa_kernel(SDPBackend.MATH):  # the fused kinds of attention have no second derivative
            slopes = self._slopes(self._value(), again=True)
        along = torch.stack([(slope * part).sum() for slope, part in zip(slopes, self.shaped(vector), strict=True)])
        return self.flat(self._slopes(along.sum())) if along.requires_grad else 0 * vector
