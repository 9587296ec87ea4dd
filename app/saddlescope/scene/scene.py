"""The scene: a spec in which nothing is left out."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.networks.network import network_loss
from saddlescope.networks.plane import PlaneSurface
from saddlescope.networks.training import ProjectedRunner, SceneRunner, Training, kept_steps
from saddlescope.optimize.array_runner import ArrayRunner
from saddlescope.optimize.given_runner import GivenRunner
from saddlescope.optimize.recorded_runner import RecordedRunner
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.scene.defaults import checked_view, resolved_fields
from saddlescope.scene.parts import Fixed, Run
from saddlescope.scene.source import Source
from saddlescope.scene.spec import Spec
from saddlescope.surfaces.formula_objective import FormulaObjective
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.given import GivenSurface
from saddlescope.surfaces.surface import View


class Scene(Spec):
    """Holds every value that affects a number. It is built from the fields of a spec, which it resolves."""

    __slots__ = ("_runners", "_training")  # slots, so that copies, pickles and comparisons leave them out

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
        return Source.of(self)

    @property
    def is_plane(self) -> bool:
        """Whether its axes are only directions through many weights."""
        return bool(self.network or self.grid)

    @property
    def is_sliced(self) -> bool:
        """Whether runs move more parameters than the picture has axes, or may have done so elsewhere."""
        return self.is_plane or bool(self.train)

    @property
    def surface(self) -> FormulaSurface:
        """For all that would be false of a mere slice, such as its critical points and its basins."""
        self.refuse_grid()
        if self.is_sliced:
            raise InputError("needs_two_parameters", field="network" if self.network else "train")
        return self.source.surface

    def refuse_grid(self) -> None:
        if self.grid:
            raise InputError("needs_derivatives", field="grid")

    @property
    def drawn_surface(self) -> FormulaSurface | PlaneSurface | GivenSurface:
        """A network's plane, a grid, or the slice in which the runs begin."""
        if self.grid:
            return self.grid.surface
        return self.training.surface if self.network else self.source.surface

    @property
    def held_out_surface(self) -> FormulaSurface | PlaneSurface | None:
        if not self.holdout:
            return None
        if not self.network:
            return self.source.held_out(self.source.surface)
        held_out = self.training.held_out
        return PlaneSurface(held_out, self.training.projection.plane) if held_out else None

    @property
    def framed(self) -> "Scene":
        """With a view. A network's follows from its runs, so this trains them."""
        return self if self.view else self.with_view(self.training.projection.view)

    def with_view(self, view: View) -> "Scene":
        """It shares a network's training, which the cache may be too small to keep."""
        other = self.replaced(view=checked_view(view))
        object.__setattr__(other, "_training", getattr(self, "_training", None))
        return other

    @property
    def training(self) -> Training:
        if not (self.network and self.plane):
            raise InputError("needs_network", field="network")
        if (training := getattr(self, "_training", None)) is None:
            source = self.source
            network, held_out = (network_loss(source.layout, rows) if rows else None for rows in source.rows)
            assert network
            start, most = source.layout.first_weights(self.network.seed), kept_steps(network.dimension, len(self.runs))
            runners = tuple(
                ArrayRunner(objective=network, held_out=held_out, start=start, most_kept=most, **self._settings(run))
                for run in self.runs
            )
            training = Training(
                network=network, held_out=held_out, start=start, runners=runners, plane_name=self.plane, seed=self.seed
            )
            object.__setattr__(self, "_training", training)
        return training

    @property
    def last_step(self) -> int:
        """Where the timeline ends. A recorded run is never cut, so that may be past `steps`."""
        return max([self.steps, *(run.recorded.last_step for run in self.runs if run.recorded)])

    def rates(self) -> tuple[float, ...]:
        """Learning rates that suit the surface, for gallery.RACERS."""
        return self.source.rates(self.view, self.start)

    def runners(self) -> tuple[SceneRunner, ...]:
        """One for each run."""
        runners = getattr(self, "_runners", None)
        if runners is None:
            runners = tuple(self._made_runners())
            object.__setattr__(self, "_runners", runners)
        return runners

    def runner(self, index: int) -> SceneRunner:
        if index >= len(self.runs):
            raise InputError("no_such_run", field="runs", number=index + 1)
        return self.runners()[index]

    def rule_runner(self, index: int) -> RuleRunner:
        """For what needs a run's rule: its steps in detail, or running it again from elsewhere."""
        self.refuse_grid()
        runner = self.runner(index)
        if not isinstance(runner, RuleRunner):
            raise InputError("needs_two_parameters" if self.is_sliced else "needs_rule", field=f"runs.{index}")
        return runner

    def _made_runners(self) -> Iterator[SceneRunner]:
        if self.network:
            yield from (ProjectedRunner(self.training, i) for i in range(len(self.runs)))
            return
        if self.grid:
            given, recordings = self.grid.surface, [run.recorded for run in self.runs if run.recorded]
            yield from (GivenRunner(surface=given, points=r.points, loss=r.losses, sha256=r.digest) for r in recordings)
            return
        surface = self.source.whole_surface
        held_out = self.source.held_out(surface)
        for run in self.runs:
            if recorded := run.recorded:
                points, loss, digest = recorded.points, recorded.losses, recorded.digest
                yield RecordedRunner(surface=surface, held_out=held_out, points=points, loss=loss, sha256=digest)
            elif self.train:
                start = np.array([*(run.start or self.start), *(self.constants[name] for name in self.train)])
                objective, others = FormulaObjective(surface), FormulaObjective(held_out) if held_out else None
                yield ArrayRunner(objective=objective, held_out=others, start=start, **self._settings(run))
            else:
                yield RuleRunner(
                    surface=surface, held_out=held_out, start=run.start or self.start, **self._settings(run)
                )

    def _settings(self, run: Run) -> dict[str, Any]:
        """Those of `RuleSettings`."""
        batch = run.batch if run.batch and run.batch < len(self.source.raw_rows.training) else None
        own = {"rule": run.text, "params": run.params, "schedule": run.schedule, "clip": run.clip, "noise": run.noise}
        return own | {"batch": batch, "steps": self.steps, "shuffle": self.shuffle, "seed": self.seed}


def resolve(spec: Spec, *, forgiving: bool = False, suggest_rates: bool = False) -> Scene:
    """The scene that a spec stands for. Choosing a default is work: it is counted, and it can be cancelled.

    `forgiving` is for someone who is still typing: a new constant or parameter gets a value, and an unused one is
    dropped. With `suggest_rates`, every absent learning rate is the surface's, also where the optimizer has its own.
    """
    return Scene.model_construct(**resolved_fields(spec, forgiving=forgiving, suggest_rates=suggest_rates))
