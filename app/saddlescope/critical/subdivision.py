"""Cutting the view into boxes until each is settled by proof, is too small, or the budget is spent."""

import time

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.proof import MARGIN, examine
from saddlescope.critical.results import CriticalPoint, kind_by_signs, point_from
from saddlescope.surfaces.formula_surface import FormulaSurface, tape_of
from saddlescope.surfaces.surface import View, sides, within

WORK = 70_000_000
"""Interval operations: about a second."""
SECONDS = 1.8
MOST_POINTS = 5_000
SMALLEST = 2.0**-42
CROWD = 300
"""This many open boxes in one cell mean rounding noise or a curve: more cuts won't settle them."""
_BATCH = 4_096


class Subdivision:
    def __init__(self, surface: FormulaSurface, view: View) -> None:
        self.surface, self.view, self.bounds = surface, view, Bounds(surface)
        d = surface.dimension
        # A little more than the view, so that edges are inside and cuts miss the round numbers.
        self.origin = np.array(view[::2]) - sides(view) * [0.00131, 0.00173][:d]
        self.scale = sides(view) * 1.0037
        self.points: list[CriticalPoint] = []
        self.flat, self.level = bx.none(d), bx.none(d)
        self.deadline = time.monotonic() + SECONDS
        shape = self.bounds.landscape
        self._box_cost = 2 * len(tape_of(*shape.gradient, *shape.hessian)) * (len(surface.rows) if surface.rows else 1)
        self._places = np.empty((0, d))

    def place(self, unit: Floats) -> Floats:
        return np.asarray(self.origin + unit * self.scale)

    def affordable(self, share: float = 1.0) -> int:
        """How many more boxes fit in that share of the budget."""
        if len(self.points) >= MOST_POINTS or time.monotonic() > self.deadline:
            return 0
        return max(0, int(share * WORK - self.bounds.spent) // self._box_cost)

    def refine(self, boxes: Floats, smallest: float, share: float) -> tuple[Floats, Floats]:
        """Returns the open boxes that can't be cut further, and those that the budget didn't reach."""
        d = self.surface.dimension
        smallest = max(smallest, float((256 * np.spacing(abs(self.origin) + self.scale) / self.scale).max()))
        stack, stuck = [boxes] if len(boxes) else [], [bx.none(d)]
        while stack and (room := min(_BATCH, self.affordable(share))) >= 2**d:
            parents = stack.pop()
            if len(parents) * 2**d > room:
                stack.append(parents[room // 2**d :])
                parents = parents[: room // 2**d]
            # With few boxes a pass costs the same whatever their number, so cut finer.
            pieces, width = 2, bx.widths(parents).min()
            while (
                len(parents) * (2 * pieces) ** d * self._box_cost <= 250_000
                and width / pieces > smallest
                and len(parents) * (2 * pieces) ** d <= 1024
            ):
                pieces *= 2
            remaining, faint = self._settle(bx.split(parents, pieces))
            _, cell, crowd = np.unique(bx.cell_numbers(bx.centres(remaining)), return_inverse=True, return_counts=True)
            done = (bx.widths(remaining)[:, 0] <= np.where(faint, 1 / bx.CELLS, smallest)) | (crowd[cell] > CROWD)
            stuck.append(remaining[done])
            if not done.all():
                stack.append(remaining[~done])
        return np.concatenate(stuck), np.concatenate([bx.none(d), *stack])

    def _settle(self, boxes: Floats) -> tuple[Floats, Mask]:
        low, high = self.place(boxes[..., 0]), self.place(boxes[..., 1])
        boxes = boxes[((high >= self.view[::2]) & (low <= self.view[1::2])).all(axis=1)]
        centres, radii = self.place(bx.centres(boxes)), bx.widths(boxes) / 2 * self.scale
        found = examine(self.bounds, centres, radii)
        self.flat = np.concatenate([self.flat, boxes[found.flat]])
        self.level = np.concatenate([self.level, boxes[found.level]])
        settled = found.empty | found.flat | found.level
        if (single := found.single).any():
            settled[single] = self._accept(centres[single], radii[single], found.guess[single], found.hessian[single])
        return boxes[~settled], found.faint[~settled]

    def _accept(self, centres: Floats, radii: Floats, guesses: Floats, hessians: Floats) -> Mask:
        """Polish the one root of each box, and keep the new ones. Says for which boxes that worked."""
        roots = self.surface.newton(guesses, 30, 1e-16 * float(radii.min()))
        offset = abs(roots.point - centres) / radii
        polished = (offset <= MARGIN).all(axis=1) & (roots.step <= 1e-9 * np.maximum(1, abs(centres).max(axis=1)))
        signs = np.linalg.eigvalsh(hessians)
        # A root in the margin belongs to the neighbour. One on the very edge may come twice.
        for i in np.flatnonzero(polished & (offset <= 1.01).all(axis=1)):
            if not (abs(self._places - roots.point[i]) <= 0.1 * radii[i]).all(axis=1).any():
                self._places = np.vstack([self._places, roots.point[i]])
                if within(self.view, roots.point[i], 1e-12):
                    self.points.append(point_from(roots, int(i), kind_by_signs(signs[i]), "hessian"))
        return np.asarray(polished)

    def certify(self, guesses: Floats) -> Mask:
        """Try to prove a root at each guess, in ever smaller boxes."""
        proved = np.zeros(len(guesses), bool)
        for size in (1e-5, 1e-8):
            open_ = np.flatnonzero(~proved)
            if len(open_) and time.monotonic() < self.deadline + 0.3:
                radii = np.broadcast_to(size * self.scale, guesses[open_].shape)
                found = examine(self.bounds, guesses[open_], radii)
                single = found.single
                if single.any():
                    proved[open_[single]] = self._accept(
                        guesses[open_][single], radii[single], found.guess[single], found.hessian[single]
                    )
        return proved
