"""What one request may ask for."""

from pydantic_settings import BaseSettings, SettingsConfigDict

from saddlescope.arrays import rounded
from saddlescope.errors import InputError
from saddlescope.work import Heavy, allowance

TEXT_LENGTH = 4_000
NESTING = 100
BLOCK_DEPTH = 10
FUNCTIONS = 8
PASSES = 10_000
"""Of a rule's loop in one step, times those of the loops around it."""
GRAPH_NODES = 30_000
RUNS = 16
STEPS = 1_000_000
REPLY_STEPS = 2_000_000
SIDE = 1_024
GIVEN_SIDE = 201
"""Of a grid that a scene brings along."""
ROWS = 1_000_000
FEATURES, CELLS = 4_096, 50_000_000
MODEL_FEATURES = 16
"""That a typed model can name."""
PARAMETERS = 16
"""Of a formula or a typed model."""
WEIGHTS, HIDDEN_LAYERS, UNITS, CLASSES = 250_000, 32, 8_192, 100
"""The units are those of all hidden layers together."""
MATRIX_SIDE = 500
"""With more parameters than this, no Hessian is written out."""
RECORDED_STEPS = 500_000
"""Of all the recorded runs of a scene together."""
FILE_MB = 64


class Budget(BaseSettings):
    """The limits that an operator can set, as SADDLESCOPE_<NAME>."""

    model_config = SettingsConfigDict(env_prefix="SADDLESCOPE_")

    work: float = 4e11
    """Arithmetic operations in one request: steps x starts x rows x formula size."""
    cache_mb: int = 96
    """Shared by all caches of a process, compiled code included."""


budget = Budget()


def check_work(operations: float) -> None:
    """Call before the work starts."""
    if operations > budget.work:
        raise InputError("too_much_work", asked=rounded(operations, 3), limit=budget.work)
    if operations > allowance.get():
        raise Heavy
