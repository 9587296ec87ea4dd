"""A rule that treats each parameter alone, as native code. Each parameter is then like one start of a map."""

from collections import Counter

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.formula.graph import named, walk
from saddlescope.native.kernel import BLOCK, Kernel, Program, kernel_bytes
from saddlescope.optimize.array_interpreter import Step, as_seen
from saddlescope.optimize.inputs import SCHEDULE, Method, parameter
from saddlescope.optimize.reader import RULE_FUNCTIONS
from saddlescope.optimize.recurrence import Recurrence, recurrence_of
from saddlescope.optimize.rules import Rule
from saddlescope.optimize.settings import RuleSettings
from saddlescope.surfaces.landscape import Landscape

_ONE_PARAMETER = Landscape(named("w"), ("w",))
"""The rule is given its gradient, so this loss plays no part."""


def is_elementwise(rule: Rule) -> bool:
    return rule.is_plain and all(node.op not in RULE_FUNCTIONS for node in walk(line.graph for line in rule.formulas))


@cached(kernel_bytes)
def _kernel(recurrence: Recurrence) -> Kernel:
    """Its state begins with theta and g."""
    (theta,), (g,) = recurrence.landscape.position, recurrence.given
    updates = {theta: theta, g: g} | recurrence.updates | recurrence.unbound
    return Kernel(Program(updates, (theta, g), feed=(SCHEDULE,) if recurrence.method.scheduled else (), kind="run"))


class ElementwiseRule:
    """It holds one run's state, and steps as `ArrayInterpreter` does."""

    def __init__(self, settings: RuleSettings, dimension: int) -> None:
        self.counts = Counter[str]()
        recurrence = recurrence_of(_ONE_PARAMETER, Method(settings.rule, scheduled=settings.schedule is not None))
        self._kernel, self._clip, self._factor = _kernel(recurrence), settings.clip, np.ones((1, 1))
        self._state = np.zeros((len(self._kernel.state), -(-dimension // BLOCK) * BLOCK))
        self._state[[name in recurrence.ones for name in self._kernel.state]] = 1
        self._theta, self._gradient = self._state[:2, :dimension]
        values = {**settings.params, "steps": settings.steps}
        uniforms = self._kernel.pack({parameter(name).name: value for name, value in values.items()})
        self._advance = self._kernel.bound(self._state, uniforms, self._factor)

    def step(self, given: Step) -> Floats:
        self._theta[:], self._gradient[:] = given.theta, as_seen(given.gradient, given.noise, self._clip)
        self._factor[0, 0] = given.factor
        self._advance()
        return np.array(self._theta)
