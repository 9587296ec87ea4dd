"""Layers for the inspected point: its Taylor approximation, and the directions in which it bends."""

from typing import Literal

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.pictures.frame import Frame, isolines
from saddlescope.pictures.layers import Label, Layer, Lines
from saddlescope.surfaces.objective import Jet
from saddlescope.text import Message

Bend = Literal["up", "down", "level"]
_RADIUS = 0.2
"""Of the disc in which the approximation is drawn, as a share of the picture."""
_SIGNS: dict[Bend, str] = {"up": "∪", "down": "∩", "level": "–"}


def bends(eigenvalues: Floats) -> list[Bend]:
    rounding = 1e-12 * abs(eigenvalues).max()
    return ["up" if value > rounding else "down" if value < -rounding else "level" for value in eigenvalues]


def _approximation(here: Jet, offsets: Floats) -> Floats:
    """The quadratic at the point plus each of the offsets, whose last axis runs over the parameters."""
    with np.errstate(all="ignore"):
        bending = np.einsum("...i,ij,...j", offsets, here.hessian[0], offsets)
        return np.asarray(here.loss[0] + offsets @ here.gradient[0] + bending / 2)


def parabola_layers(here: Jet, along: Floats) -> list[Layer]:
    """With one parameter."""
    offsets = np.linspace(-1.5, 1.5, 41)[:, None] * along
    x, y = here.point[0, 0] + offsets[:, 0], _approximation(here, offsets)
    return [Lines(name="taylor", x=x, y=y, width=2, dash="dash", color="taylor", legend=Message("page.taylor"))]


def eigenvector_layers(here: Jet, frame: Frame) -> list[Layer]:
    if not np.isfinite(here.eigenvalues).all():
        return []
    layers: list[Layer] = []
    centre = here.point[0]
    for number, vector, bend in zip("₁₂", here.eigenvectors[0], bends(here.eigenvalues[0]), strict=True):
        both_ways = np.array([vector, -vector])
        x, y = frame.arrows(centre + frame.scaled(both_ways, 0.025), centre + frame.scaled(both_ways, 0.62 * _RADIUS))
        layers.append(
            Lines(name=f"λ{number}", x=x, y=y, width=2.2, dash="solid" if bend == "up" else "dot", color=bend)
        )
        x, y = centre + frame.scaled(-vector, 0.62 * _RADIUS)
        text, side = f"λ{number} {_SIGNS[bend]}", frame.side_towards(-vector)
        layers.append(Label(name=f"λ{number} label", x=x, y=y, text=text, side=side, color=bend))
    return layers


def taylor_layers(here: Jet, along: Floats, levels: Floats, frame: Frame) -> list[Layer]:
    """With two parameters: the approximation's contours at the ground's `levels`, and the direction v."""
    centre, radii = here.point[0], _RADIUS * frame.unit
    shares = np.linspace(-1, 1, 61)
    grid = np.stack(np.meshgrid(shares, shares), axis=-1)
    across, up = (centre + shares[:, None] * radii).T
    disc = (grid**2).sum(axis=-1) <= 1
    x, y = isolines(across, up, _approximation(here, grid * radii), levels.tolist(), where=disc)
    layers: list[Layer] = [Lines(name="taylor", x=x, y=y, width=1.3, color="taylor", legend=Message("page.taylor"))]
    angles = np.linspace(0, 2 * np.pi, 73)
    x, y = (centre + radii * np.column_stack([np.cos(angles), np.sin(angles)])).T
    layers.append(Lines(name="taylor rim", x=x, y=y, width=1, opacity=0.3))
    x, y = (centre + frame.scaled(np.array([-along, along]), _RADIUS)).T
    layers.append(Lines(name="direction", x=x, y=y, width=1, dash="dot"))
    layers.append(Label(name="direction label", x=x[1], y=y[1], text="v", side=frame.side_towards(along)))
    return layers
