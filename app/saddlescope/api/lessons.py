"""Lessons, read from `lessons.toml`. Every number in their text is computed from the page's own scene."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from saddlescope.api import data, maps, steps
from saddlescope.api.operations import operation
from saddlescope.api.paths import sent_paths
from saddlescope.api.points import critical_points, probe
from saddlescope.errors import InputError
from saddlescope.formula.graph import names_in
from saddlescope.formula.reader import read_formula
from saddlescope.link import from_link, to_link
from saddlescope.scene import Scene
from saddlescope.surfaces.surface import tape_of
from saddlescope.text import Message

LESSONS: dict[str, list[dict[str, Any]]] = tomllib.loads((Path(__file__).parents[1] / "lessons.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Page:
    link: str
    text: Message
    task: Message
    answer: Message
    chart: list[str] | None
    """Variables of the first run, to be charted in place of the surface."""


def _select(path: str, scene: Scene) -> Any:
    """`paths.0.x.1` is the first run's x after one step."""
    source, *keys = path.split(".")
    sources = {
        "scene": lambda: scene,
        "paths": lambda: sent_paths(scene).paths,
        "critical": lambda: critical_points(scene),
        "probe": lambda: probe(scene, at=scene.show.at or scene.start),
        "step": lambda: steps.step(scene, run=scene.show.focus, step=scene.show.step or 1),
        "data": lambda: data.summary(scene),
        "sizes": lambda: data.batch_sizes(scene).sizes,
        "basins": lambda: maps.basins(scene, size=64),
    }
    value: Any = sources[source]()  # type: ignore[no-untyped-call]
    for key in keys:
        if key in ("count", "mean"):
            value = len(value) if key == "count" else np.mean(value)
        else:
            value = value[int(key)] if key.lstrip("-").isdigit() else value[key] if isinstance(value, dict) else getattr(value, key)
    return value.item() if isinstance(value, np.generic) else value


@cache
def computed(name: str, number: int) -> tuple[Scene, dict[str, Any]]:
    """A page's scene, and its values: each selects from a result, or after `=` is a formula in earlier ones."""
    page = LESSONS[name][number - 1]
    scene = from_link(f"?{page['link']}&lesson={name}&page={number}")
    values: dict[str, Any] = {}
    for key, path in page.get("values", {}).items():
        if path.startswith("="):
            graph = read_formula(path[1:], (), tuple(values)).graph
            values[key] = float(tape_of(graph).values({used: values[used] for used in names_in([graph])})[0])
        else:
            values[key] = _select(path, scene)
    return scene, values


@operation("lesson", lane="search")
def lesson_page(*, lesson: str, page: int = 1) -> Page:
    """One step of a lesson: its link, its text, something to try or predict, and the answer."""
    name, number = lesson, page
    if not 1 <= number <= len(LESSONS.get(name, ())):
        raise InputError("unknown_lesson", field="lesson", name=name[:40], page=number)
    scene, values = computed(name, number)
    shown = {key: float(f"{value:.4g}") if isinstance(value, float) else value for key, value in values.items()}
    text, task, answer = (Message(f"lesson.{name}.{number}.{part}", **shown) for part in ("text", "task", "answer"))
    return Page(to_link(scene), text, task, answer, LESSONS[name][number - 1].get("chart"))
