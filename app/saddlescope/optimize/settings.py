"""What every runner of a rule is given, and what follows from that alone."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from saddlescope.optimize.hyperparameters import hyperparameters_of, with_role
from saddlescope.optimize.recognition import recognise
from saddlescope.optimize.rules import read_rule
from saddlescope.optimize.slips import stuck_at_zero
from saddlescope.optimize.trajectory import Runner, Stability


@dataclass(frozen=True, kw_only=True, eq=False)
class RuleSettings(Runner):
    rule: str
    params: Mapping[str, float]
    steps: int
    schedule: str | None = None
    clip: float | None = None
    noise: float = 0.0
    batch: int | None = None
    """Fewer rows than the data has, or None."""
    shuffle: bool = True
    seed: int = 0

    @property
    @abstractmethod
    def row_count(self) -> int:
        """Of the data, or else 1."""

    @property
    def settings_key(self) -> Hashable:
        options = self.schedule, self.clip, self.noise, self.batch, self.shuffle, self.seed
        return self.rule, tuple(self.params.items()), self.steps, options

    @property
    def updates_per_epoch(self) -> int:
        return math.ceil(self.row_count / self.batch) if self.batch else 1

    @property
    def rate(self) -> float | None:
        return self.params.get(with_role(hyperparameters_of(self.rule), "rate") or "")

    @property
    def idle_state(self) -> str | None:
        return stuck_at_zero(read_rule(self.rule))

    @property
    def stability(self) -> Stability | None:
        known = recognise(self.rule)
        if known is None or self.schedule or self.clip or self.batch:
            return None
        return known.optimizer.stability(known.in_its_names(self.params))

    @property
    def paced(self) -> bool:
        """Whether its steps may depend on how many there are."""
        return self.schedule is not None or read_rule(self.rule).reads_steps

    def lengthened(self, steps: int) -> Self | None:
        return None if self.paced else replace(self, steps=steps)
