"""Which plane through the weights to draw."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.networks.layout import Layout
from saddlescope.networks.network import NetworkLoss
from saddlescope.networks.plane import Plane
from saddlescope.surfaces.spectrum import sharpest_directions

PlaneName = Literal["pca", "random", "hessian", "between"]
_SPANNED = 1e-7
"""A direction that has less than this share of its length left beside another is only rounding."""


def _orthonormal(wanted: Sequence[Floats], size: int) -> Floats:
    """The first two that span a plane. Where they don't, as for a run that never moved, random ones fill in."""
    found: list[Floats] = []
    for vector in (*wanted, *np.random.RandomState(0).standard_normal((3, size))):
        rest = vector
        for other in found * 2:  # once leaves rounding
            rest = rest - (rest @ other) * other
        if len(found) < 2 and np.linalg.norm(rest) > _SPANNED * np.linalg.norm(vector):
            found.append(rest / np.linalg.norm(rest))
    return np.array(found)


def _facing(plane: Plane, start: Floats) -> Plane:
    """With the start at the upper left, since a direction's sign is otherwise left to rounding."""
    signs = np.where(plane.places_of(start) * (-1, 1) < 0, -1.0, 1.0)
    return Plane(plane.origin, signs[:, None] * plane.directions)


def principal_plane(paths: Sequence[Floats]) -> Plane:
    """Through the mean of the paths' ends. Each path has a row for each of some steps."""
    points = np.vstack(paths)
    points -= points.mean(axis=0)
    spreads, mixtures = np.linalg.eigh(points @ points.T)
    leading = [mixtures[:, i] @ points for i in range(len(spreads))[:-3:-1] if spreads[i] > _SPANNED**2 * spreads[-1]]
    origin = np.mean([path[-1] for path in paths], axis=0)
    return _facing(Plane(origin, _orthonormal(leading, len(origin))), paths[0][0])


def random_plane(layout: Layout, origin: Floats, seed: int) -> Plane:
    """As in Li et al. (2018): each unit's part of a direction is as long as its weights, and biases stay."""
    directions = np.random.RandomState(np.random.PCG64([seed, 2])).standard_normal((2, len(origin)))
    for direction in directions:
        for (own, biases), (weights, _) in zip(layout.layers(direction), layout.layers(origin), strict=True):
            own *= (np.linalg.norm(weights, axis=1) / np.linalg.norm(own, axis=1))[:, None]
            biases[:] = 0
    return Plane(origin, directions)


def sharpest_plane(network: NetworkLoss, origin: Floats, start: Floats) -> Plane:
    return _facing(Plane(origin, _orthonormal(list(sharpest_directions(network, origin)), len(origin))), start)


def plane_between(start: Floats, ends: Sequence[Floats]) -> Plane:
    return Plane(start, _orthonormal([end - start for end in ends], len(start)))
