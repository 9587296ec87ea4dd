"""Everything that has a name: surfaces, optimizers, data sets, models, losses, schedules and lessons."""

import base64
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from saddlescope.api.lessons import LESSONS
from saddlescope.api.operations import operation
from saddlescope.optimize.optimizers import OPTIMIZERS, SCHEDULES
from saddlescope.scene import Scene
from saddlescope.surfaces.datasets import DATA_SETS
from saddlescope.surfaces.gallery import GALLERY
from saddlescope.surfaces.grids import loss_grid
from saddlescope.surfaces.levels import COUNT, choose_levels
from saddlescope.surfaces.losses import LOSSES, MODELS
from saddlescope.text import Message

THUMBNAIL = 72
Items = list[dict[str, Any]]


@dataclass(frozen=True)
class Catalog:
    surfaces: Items
    optimizers: Items
    lessons: Items
    data_sets: Items
    models: Items
    losses: Items
    schedules: Items


def _words(kind: str, name: str) -> dict[str, Any]:
    return {"name": name, "title": Message(f"{kind}.{name}.title"), "about": Message(f"{kind}.{name}.about")}


@operation("catalog")
def catalog() -> Catalog:
    """The gallery, the optimizers with their rules, the lessons, and the parts of data scenes."""
    return Catalog(
        [_words("surface", name) | {"group": e.group, "formula": e.formula} for name, e in GALLERY.items()],
        [
            _words("optimizer", name) | {"rule": o.rule, "params": o.params, "paper": o.paper}
            for name, o in OPTIMIZERS.items()
        ],
        [_words("lesson", name) | {"pages": len(pages)} for name, pages in LESSONS.items()],
        [_words("set", name) for name in DATA_SETS],
        [{"name": name, "title": Message(f"model.{name}"), "formula": formula} for name, formula in MODELS.items()],
        [{"name": name, "title": Message(f"loss.{name}")} for name in LOSSES],
        [
            {"name": name, "title": Message(f"schedule.{name}"), "formula": formula}
            for name, formula in SCHEDULES.items()
        ],
    )


@operation("thumbnails", lane="search")
@cache
def thumbnails() -> dict[str, str]:
    """For each gallery surface a square of heights from 0 to 255, row by row, in base64."""
    pictures = {}
    for name in GALLERY:
        scene = Scene(f=name, runs=())
        loss = loss_grid(scene.surface, scene.view, THUMBNAIL).loss
        heights = choose_levels(loss, np.empty(0)).index(loss) * (255 / COUNT)
        pictures[name] = base64.b64encode(heights.astype(np.uint8).tobytes()).decode()
    return pictures
