"""What a link remembers about the page. Nothing here changes a number."""

from pydantic import BaseModel, ConfigDict, Field


class Display(BaseModel):
    """Each field is one key of a link, written only when it differs from its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    step: int | None = Field(None, ge=0, description="The paused playhead. Without it the page plays.")
