"""Bring your own PyTorch optimizer or model. Your code runs only in your process, and a scene holds only numbers."""

from saddlescope.torch.models import landscape
from saddlescope.torch.optimizers import record

__all__ = ["landscape", "record"]
