"""The server's settings. Each is the environment variable LITFASS_<NAME>."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, FilePath, ValidationError

from litfass.errors import LitfassError


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    store: Path | None = Field(None, description="The store to serve.")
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
    threads: int = Field(2, ge=1, description="Searches that one worker runs at a time.")

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Values that are given win over the environment."""
        values = {name: os.environ.get(f"LITFASS_{name.upper()}") or None for name in cls.model_fields}
        values |= {name: value for name, value in given.items() if value is not None}
        try:
            return cls.model_validate({name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            raise LitfassError(f"LITFASS_{str(problem['loc'][0]).upper()}: {problem['msg']}") from None
