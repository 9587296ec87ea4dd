"""Lessons. Every number in their text is computed from the page's own scene."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from saddlescope.api import data, steps
from saddlescope.api.operations import operation
from saddlescope.api.paths import paths_reply
from saddlescope.api.points import critical_points, probe
from saddlescope.api.shown.learning import shown_learning, shown_spectrum
from saddlescope.api.shown.runs import shown_paths
from saddlescope.arrays import rounded
from saddlescope.errors import InputError
from saddlescope.formula.graph import names_in
from saddlescope.formula.reader import read_formula
from saddlescope.lessons import LESSONS, lesson_entry
from saddlescope.link import read_link
from saddlescope.scene import Scene
from saddlescope.surfaces.formula_surface import tape_of
from saddlescope.surfaces.spectrum import ZERO_SHARE
from saddlescope.text import Message


@dataclass(frozen=True)
class Page:
    scene: Scene
    """The one that the numbers in the text are about."""
    text: Message
    task: Message
    answer: Message
    chart: list[str] | None
    """Variables of the first run, to be charted in place of the surface."""


_SOURCES: dict[str, Callable[[Scene], object]] = {
    "scene": lambda scene: scene,
    "paths": lambda scene: paths_reply(scene).paths,
    "critical": critical_points,
    "probe": lambda scene: probe(scene, at=scene.show.at or scene.start),
    "step": lambda scene: steps.step(scene, run=scene.show.focus, step=scene.show.step or 1),
    "trace": lambda scene: steps.trace(scene).variables,
    "data": data.summary,
    "spectrum": lambda scene: shown_spectrum(scene, step=scene.show.step),
    "scores": lambda scene: shown_learning(scene).scores,
    "chart": lambda scene: [line.y for line in shown_paths(scene).charts[0].lines if not line.guide],
    "sizes": lambda scene: data.batch_sizes(scene).sizes,
}
_MEASURES: dict[str, Callable[[Any], object]] = {
    "count": len,
    "mean": np.mean,
    "below_zero": lambda values: (values < -ZERO_SHARE * abs(values).max()).sum(),
    "rises": lambda values: np.mean(np.diff(values) > 0),
    "late": lambda values: values[-len(values) // 8 :],
    "length": lambda path: np.hypot(np.diff(path.x), np.diff(path.y)).sum(),
}


def _select(path: str, result_of: Callable[[str], object]) -> Any:
    """`paths.0.x.1` is the first run's x after one step."""
    source, *keys = path.split(".")
    value: Any = result_of(source)
    for key in keys:
        if key in _MEASURES:
            value = _MEASURES[key](value)
        elif key.lstrip("-").isdigit():
            value = value[int(key)]
        else:
            value = value[key] if isinstance(value, dict) else getattr(value, key)
    return value.item() if isinstance(value, np.generic) else value


@cache
def computed(name: str, number: int, seed: int = 0) -> tuple[Scene, dict[str, Any]]:
    """A page's scene, and its values: each selects from a result, or after `=` is a formula in earlier ones.

    What a page says of a network must also hold with another `seed`.
    """
    page = LESSONS[name][number - 1]
    scene = read_link(f"?lesson={name}&page={number}")
    if seed and scene.network:
        scene = scene.replaced(seed=seed, network=scene.network.replaced(seed=seed))
    values: dict[str, Any] = {}
    result_of = cache(lambda source: _SOURCES[source](scene))
    for key, path in page.get("values", {}).items():
        if path.startswith("="):
            graph = read_formula(path[1:], (), tuple(values)).graph
            values[key] = float(tape_of(graph).values({used: values[used] for used in names_in([graph])})[0])
        else:
            values[key] = _select(path, result_of)
    return scene.replaced(), values  # a copy, without the weights that its runs keep


@operation("lesson", queue="search")
def lesson_page(*, lesson: str, page: int = 1) -> Page:
    """One step of a lesson: its scene, its text, something to try or predict, and the answer."""
    entry = lesson_entry(lesson, page)
    if entry is None:
        raise InputError("unknown_lesson", field="lesson", name=lesson[:40], page=page)
    scene, values = computed(lesson, page)
    shown = {key: rounded(round(value, 9), 4) if isinstance(value, float) else value for key, value in values.items()}
    text, task, answer = (Message(f"lesson.{lesson}.{page}.{part}", **shown) for part in ("text", "task", "answer"))
    return Page(scene=scene, text=text, task=task, answer=answer, chart=entry.get("chart"))
