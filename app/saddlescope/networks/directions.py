"""Which plane through the weights to draw."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Literal

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.networks.network import NetworkLoss
from saddlescope.networks.plane import Plane
from saddlescope.surfaces.framing import middle, view_around
from saddlescope.surfaces.spectrum import sharpest_directions
from saddlescope.surfaces.surface import View

PlaneName = Literal["pca", "random", "hessian", "between"]
_MARGIN = 0.25
_SPANNED = 1e-7
"""A direction that has less than this share of its length left beside another is only rounding."""


def _orthonormal(wanted: Sequence[Floats], like: Floats) -> Floats:
    """The first two that span a plane. Where they don't, as for a run that never moved, random ones fill in."""
    found, random = list[Floats](), np.random.RandomState(0)
    for vector in chain(wanted, (random.standard_normal(len(like)).astype(like.dtype) for _ in range(3))):
        rest = vector
        for other in found * 2:  # once leaves rounding
            rest = rest - (rest @ other) * other
        if np.linalg.norm(rest) > _SPANNED * np.linalg.norm(vector):
            found.append(rest / np.linalg.norm(rest))
        if len(found) == 2:
            break
    return np.array([*found, 0 * like][:2])


def _facing(plane: Plane, start: Floats) -> Plane:
    """With the start at the upper left, since a direction's sign is otherwise left to rounding."""
    signs = np.where(plane.places_of(start) * (-1, 1) < 0, -1.0, 1.0).astype(start.dtype)
    return Plane(plane.origin, signs[:, None] * plane.directions)


def principal_plane(paths: Sequence[Floats]) -> Plane:
    """Through the mean of the paths' ends. Each path has a row for each of some steps."""
    points = np.vstack(paths)
    points -= points.mean(axis=0)
    spreads, mixtures = np.linalg.eigh(points @ points.T)
    leading = [mixtures[:, i] @ points for i in range(len(spreads))[:-3:-1] if spreads[i] > _SPANNED**2 * spreads[-1]]
    origin = np.mean([path[-1] for path in paths], axis=0)
    return _facing(Plane(origin, _orthonormal(leading, origin)), paths[0][0])


def random_plane(shapes: Sequence[tuple[int, ...]], origin: Floats, seed: int) -> Plane:
    """As in Li et al. (2018): each filter's part of a direction is as long as its weights, and biases stay."""
    random, directions = np.random.RandomState(np.random.PCG64([seed, 2])), np.zeros((2, len(origin)), origin.dtype)
    ends = np.cumsum([math.prod(shape) for shape in shapes])[:-1]
    for direction in directions:
        for shape, own, weights in zip(shapes, np.split(direction, ends), np.split(origin, ends), strict=True):
            if len(shape) > 1 and own.size:
                drawn = random.standard_normal(own.size).reshape(shape[0], -1)
                lengths = np.linalg.norm(weights.reshape(drawn.shape), axis=1) / np.linalg.norm(drawn, axis=1)
                own[:] = (drawn * lengths[:, None]).ravel()
    return Plane(origin, directions)


def view_of(places: Floats, *, is_random: bool) -> View:
    """One that holds the places. Along random directions, a length of 1 is that of the weights themselves."""
    if is_random:
        return view_around(np.zeros(2), np.full(2, max(1.0, (1 + _MARGIN) * abs(places).max())))
    sides = np.ptp(places, axis=0)
    longest = sides.max() if sides.max() > 1e-9 else 1.0
    return view_around(middle(places), np.maximum(sides, longest / 2) / 2 + _MARGIN * longest / 2)


def sharpest_plane(network: NetworkLoss, origin: Floats, start: Floats) -> Plane:
    return _facing(Plane(origin, _orthonormal(list(sharpest_directions(network, origin)), origin)), start)


def plane_between(start: Floats, ends: Sequence[Floats]) -> Plane:
    return Plane(start, _orthonormal([end - start for end in ends], start))
