"""The scene: a spec in which nothing is left out."""

from typing import Any, Self

from pydantic import Field, model_validator

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.optimize.recorded_runner import RecordedRunner
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.scene.defaults import resolved_fields
from saddlescope.scene.parts import Fixed, Run
from saddlescope.scene.source import Source
from saddlescope.scene.spec import Spec
from saddlescope.surfaces.formula_surface import FormulaSurface


class Scene(Spec):
    """Holds every value that affects a number. It is built from the fields of a spec, which it resolves."""

    __slots__ = ("_runners",)  # a slot, so that copies, pickles and comparisons leave it out

    steps: int = Field(0, ge=0, le=limits.STEPS)
    runs: tuple[Run, ...] = Field((), max_length=limits.RUNS)

    @model_validator(mode="before")
    @classmethod
    def _resolved(cls, said: Any) -> Any:
        return said if isinstance(said, Scene) else resolved_fields(Spec.model_validate(said))

    @model_validator(mode="after")
    def _with_fixed_constants(self) -> Self:
        self.__dict__["constants"] = Fixed(self.constants)  # checking made a plain dict of them
        return self

    @property
    def source(self) -> Source:
        return Source(
            f=self.f, data=self.data, model=self.model, loss=self.loss, axes=self.axes, constants=self.constants
        )

    @property
    def surface(self) -> FormulaSurface:
        return self.source.surface

    @property
    def last_step(self) -> int:
        """Where the timeline ends. A recorded run is never cut, so that may be past `steps`."""
        return max([self.steps, *(run.recorded.last_step for run in self.runs if run.recorded)])

    def rates(self) -> tuple[float, ...]:
        """Learning rates that suit the surface, for gallery.RACERS."""
        return self.source.rates(self.view, self.start)

    def runners(self) -> tuple[RuleRunner | RecordedRunner, ...]:
        """One for each run."""
        runners = getattr(self, "_runners", None)
        if runners is None:
            surface = self.surface
            runners = tuple(self._runner(run, surface) for run in self.runs)
            object.__setattr__(self, "_runners", runners)
        return runners

    def rule_runner(self, index: int) -> RuleRunner:
        """For what needs a run's rule: its steps in detail, or running it again from elsewhere."""
        if index >= len(self.runs):
            raise InputError("no_such_run", field="runs", number=index + 1)
        runner = self.runners()[index]
        if not isinstance(runner, RuleRunner):
            raise InputError("needs_rule", field=f"runs.{index}")
        return runner

    def _runner(self, run: Run, surface: FormulaSurface) -> RuleRunner | RecordedRunner:
        if recorded := run.recorded:
            return RecordedRunner(surface=surface, points=recorded.points, loss=recorded.losses, sha256=recorded.digest)
        rows = len(surface.rows) if surface.rows else 0
        return RuleRunner(
            surface=surface,
            rule=run.text,
            params=run.params,
            start=run.start or self.start,
            steps=self.steps,
            schedule=run.schedule,
            clip=run.clip,
            noise=run.noise,
            batch=run.batch if run.batch and run.batch < rows else None,
            shuffle=self.shuffle,
            seed=self.seed,
        )


def resolve(spec: Spec, *, forgiving: bool = False, suggest_rates: bool = False) -> Scene:
    """The scene that a spec stands for. Choosing a default is work: it is counted, and it can be cancelled.

    `forgiving` is for someone who is still typing: a new constant or parameter gets a value, and an unused one is
    dropped. With `suggest_rates`, every absent learning rate is the surface's, also where the optimizer has its own.
    """
    return Scene.model_construct(**resolved_fields(spec, forgiving=forgiving, suggest_rates=suggest_rates))
