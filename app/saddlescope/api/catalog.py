"""Everything that has a name: surfaces, optimizers, data sets, models, losses, schedules and lessons."""

import base64
from dataclasses import dataclass
from functools import cache
from typing import get_args

import numpy as np

from saddlescope.api.operations import operation
from saddlescope.arrays import Finite
from saddlescope.lessons import LESSONS
from saddlescope.networks.directions import PlaneName
from saddlescope.networks.layout import SLOPES
from saddlescope.optimize.optimizers import OPTIMIZERS, SCHEDULES
from saddlescope.scene import Scene
from saddlescope.surfaces.datasets import DATA_SETS
from saddlescope.surfaces.gallery import GALLERY
from saddlescope.surfaces.grids import loss_grid
from saddlescope.surfaces.levels import COUNT, choose_levels
from saddlescope.surfaces.losses import LOSSES, MODELS
from saddlescope.text import Message

THUMBNAIL = 72


@dataclass(frozen=True)
class Named:
    name: str
    title: Message


@dataclass(frozen=True)
class Explained(Named):
    about: Message


@dataclass(frozen=True)
class NamedFormula(Named):
    formula: str


@dataclass(frozen=True)
class NamedSurface(Explained):
    group: str
    formula: str
    boxed: bool
    """Its view is part of the problem, so the page shows no more ground."""


@dataclass(frozen=True)
class NamedOptimizer(Explained):
    rule: str
    params: dict[str, Finite]
    paper: str
    rare: bool


@dataclass(frozen=True)
class NamedSet(Explained):
    hidden: tuple[int, ...] | None
    """The layers of its usual network, if it has one in place of a model."""


@dataclass(frozen=True)
class NamedLesson(Explained):
    pages: int


@dataclass(frozen=True, kw_only=True)
class Catalog:
    surfaces: list[NamedSurface]
    optimizers: list[NamedOptimizer]
    lessons: list[NamedLesson]
    data_sets: list[NamedSet]
    planes: list[Explained]
    activations: list[str]
    models: list[NamedFormula]
    losses: list[Named]
    schedules: list[NamedFormula]


def _words(kind: str, name: str) -> tuple[str, Message, Message]:
    return name, Message(f"{kind}.{name}.title"), Message(f"{kind}.{name}.about")


@operation("catalog")
def catalog() -> Catalog:
    """The gallery, the optimizers with their rules, the lessons, and the parts of data scenes."""
    return Catalog(
        surfaces=[NamedSurface(*_words("surface", name), e.group, e.formula, e.boxed) for name, e in GALLERY.items()],
        optimizers=[
            NamedOptimizer(*_words("optimizer", name), o.rule, dict(o.params), o.paper, o.rare)
            for name, o in OPTIMIZERS.items()
        ],
        lessons=[NamedLesson(*_words("lesson", name), len(pages)) for name, pages in LESSONS.items()],
        data_sets=[NamedSet(*_words("set", name), each.hidden) for name, each in DATA_SETS.items()],
        planes=[Explained(*_words("plane", name)) for name in get_args(PlaneName)],
        activations=list(SLOPES),
        models=[NamedFormula(name, Message(f"model.{name}"), formula) for name, formula in MODELS.items()],
        losses=[Named(name, Message(f"loss.{name}")) for name in LOSSES],
        schedules=[NamedFormula(name, Message(f"schedule.{name}"), formula) for name, formula in SCHEDULES.items()],
    )


@operation("thumbnails", queue="search")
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
