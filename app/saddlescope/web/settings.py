"""How the server is run. Each setting is read from the environment as SADDLESCOPE_<NAME>."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from saddlescope import limits

BODY_MB, DATA_BODY_MB = 1, limits.FILE_MB


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SADDLESCOPE_")

    quick_queue: int = Field(2_000, ge=1)
    """Requests that may wait for paths, probes and links."""
    search_queue: int = Field(400, ge=1)
    """Requests that may wait for critical points."""
    heavy_queue: int = Field(32, ge=1)
    """Requests that may wait for maps, exports and long runs."""
    upload_mb: int = Field(256, ge=DATA_BODY_MB)
    """All request bodies that are held at one time."""
