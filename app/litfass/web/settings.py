"""The server's settings. Each is the environment variable LITFASS_<NAME>."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from pydantic import Field, FilePath, ValidationError, field_validator
from pydantic_core import PydanticUseDefault
from pydantic_settings import BaseSettings, SettingsConfigDict

from litfass.errors import LitfassError
from litfass.machine import cores


class Settings(BaseSettings):
    """Everything that an operator can set about the server."""

    model_config = SettingsConfigDict(
        env_prefix="LITFASS_", env_ignore_empty=True, extra="forbid", frozen=True
    )

    store: Path | None = Field(None, description="The store to serve.")
    source: str | None = Field(None, description="What `litfass serve` indexes before it serves.")

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on.")
    workers: int = Field(default_factory=lambda: max(1, cores() // 2), ge=1, description="Server processes.")
    threads: int = Field(
        default_factory=lambda earlier: max(1, cores() // earlier.get("workers", 1)),
        ge=1,
        description="Searches that one worker runs at a time.",
    )

    name: str = Field("Litfass", description="The collection's name, in the header and in page titles.")
    logo: FilePath | None = Field(None, description="A picture file to show in place of the emblem.")
    accent: str = Field("#a93420", pattern=r"^#?[0-9a-fA-F]{6}$", description="The accent colour.")
    segmenter: str = Field(
        "detr" if find_spec("transformers") else "none",
        pattern=r"^(none|(detr|mask-rcnn)(:weights=.+)?)$",
        description="What finds objects: `detr`, `mask-rcnn` or `none`.",
    )

    cors_origins: str = Field(
        "", description="Origins whose pages may call the API, with commas between, or `*`."
    )
    public_url: str = Field(
        "", pattern=r"^(https?://\S+)?$", description="The site's address, for links in IIIF manifests."
    )
    url_prefix: str = Field(
        "",
        pattern=r"^(/[\w.~-]+)*/?$",
        description="A sub-path such as `/posters`, if the proxy passes it on.",
    )

    max_upload_mb: float = Field(100, gt=0, description="The most megabytes that one request may carry.")
    max_upload_megapixels: float = Field(
        250, gt=0, description="The most megapixels in one uploaded picture."
    )
    upload_timeout: float = Field(
        20, gt=0, description="Seconds within which an upload's next 64 KB must arrive."
    )

    @field_validator("port", mode="before")
    @classmethod
    def _ignore_service_link(cls, value: object) -> object:
        """Kubernetes sets LITFASS_PORT=tcp://10.0.0.1:80 wherever a service is named litfass."""
        if isinstance(value, str) and value.startswith("tcp://"):
            raise PydanticUseDefault
        return value

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Read the environment. Given values win over it, unless they are None.

        Raises `LitfassError`, naming the variable that is wrong.
        """
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            raise LitfassError(f"LITFASS_{str(problem['loc'][0]).upper()}: {problem['msg']}") from None

    @property
    def max_upload_bytes(self) -> int:
        return int(self.max_upload_mb * 1e6)

    @property
    def max_upload_pixels(self) -> int:
        return int(self.max_upload_megapixels * 1e6)

    @property
    def allowed_origins(self) -> set[str]:
        return {origin.strip().rstrip("/") for origin in self.cors_origins.split(",")} - {""}
