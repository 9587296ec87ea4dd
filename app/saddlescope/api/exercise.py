"""What an exercise hides: classes, verdicts, maps and later steps.

The parts of a picture ask here what they may show, so nothing that draws knows of exercises.
"""

from dataclasses import dataclass, replace

from saddlescope.analysis.thinning import Samples
from saddlescope.analysis.verdicts import Verdict
from saddlescope.critical.results import CriticalSet
from saddlescope.scene import Scene


@dataclass(frozen=True)
class Curtain:
    lifted: bool
    """Whether classes, verdicts and maps may be shown."""
    last_step: int
    """The last one that may be shown."""

    @staticmethod
    def of(scene: Scene) -> "Curtain":
        if not scene.show.exercise:
            return Curtain(lifted=True, last_step=scene.last_step)
        return Curtain(lifted=False, last_step=min(scene.show.step or 0, scene.last_step))

    def critical(self, found: CriticalSet) -> CriticalSet:
        if self.lifted:
            return found
        points, outside = ([replace(point, kind="unknown") for point in each] for each in (found.points, found.outside))
        curves = [replace(curve, kind="unknown") for curve in found.curves]
        return replace(found, points=points, outside=outside, curves=curves, lowest=None)

    def path(self, samples: Samples, verdict: Verdict) -> tuple[Samples, Verdict | None]:
        return (samples, verdict) if self.lifted else (samples.until(self.last_step), None)
