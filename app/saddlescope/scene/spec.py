"""What the user said. A value is automatic exactly when it is absent."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from saddlescope import limits
from saddlescope.networks.directions import PlaneName
from saddlescope.optimize.trajectory import FARTHEST
from saddlescope.scene.data import Data, GivenGrid, Network
from saddlescope.scene.parts import Checked, Coordinate, Display, Name, Run, Seed, Text
from saddlescope.surfaces.losses import LossName
from saddlescope.text import Language

Edge = Annotated[float, Field(ge=-10 * FARTHEST, le=10 * FARTHEST)]


class Spec(Checked):
    """Only one of `f`, `data` and `grid` is needed. Reading one checks types and limits, and computes nothing."""

    v: Literal[1] = Field(1, description="The format of scene files.")
    f: Text | None = Field(None, description="A gallery name or a formula.", examples=["himmelblau"])
    axes: tuple[Name, ...] = Field((), max_length=2, description="The parameters, horizontal first.")
    constants: dict[Name, float] = Field({}, max_length=64)
    train: tuple[Name, ...] = Field((), max_length=limits.PARAMETERS, description="Constants that runs move too.")
    view: tuple[Edge, ...] = Field((), max_length=4, description="x0, x1, y0, y1. It never limits a run.")
    start: tuple[Coordinate, ...] = Field((), max_length=2)
    steps: int | None = Field(None, ge=0, le=limits.STEPS)
    runs: tuple[Run, ...] | None = Field(None, max_length=limits.RUNS)
    seed: Seed = 0
    data: Data | None = None
    grid: GivenGrid | None = Field(None, description="In place of `f` or `data`. Its runs are recorded ones.")
    model: Text | None = Field(None, description="With data: the prediction, a formula in x and the parameters.")
    network: Network | None = Field(None, description="With data, in place of a model.")
    plane: PlaneName | None = Field(None, description="For a network: the plane through its weights that is drawn.")
    loss: LossName | None = None
    holdout: float = Field(0.0, ge=0, lt=1, description="The share of the rows that runs never see.")
    shuffle: bool = True
    lang: Language | None = None
    show: Display = Display()

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {name: value for name, value in values.items() if value is not None or name not in cls.model_fields}
