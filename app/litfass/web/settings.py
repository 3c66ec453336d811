"""The server's settings. Each is the environment variable LITFASS_<NAME>."""

import re
from importlib.util import find_spec
from ipaddress import IPv4Network, IPv6Network, ip_interface
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from pydantic import (
    DirectoryPath,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import PydanticUseDefault
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from litfass.catalogue.levels import PUBLIC_PIXELS
from litfass.errors import LitfassError
from litfass.machine import cores
from litfass.store.previews import THUMBNAIL_SIDE
from litfass.web.setting_errors import in_plain_words

Network: TypeAlias = IPv4Network | IPv6Network

_ORIGIN = re.compile(r"\*|https?://((\*\.)?[a-z0-9.-]+|\[[0-9a-f:]+\])(:\d+)?")


def _parse_network(text: str) -> Network:
    try:
        interface = ip_interface(text)
    except ValueError:
        raise ValueError(
            f"{text!r} is neither an address such as 10.1.2.3 nor a range such as 10.1.2.0/24"
        ) from None
    if interface.ip != interface.network.network_address:
        raise ValueError(
            f"{text} has host bits set: write {interface.network} for the range, or {interface.ip} for one machine"
        )
    return interface.network


class Settings(BaseSettings):
    """Everything that an operator can set about the server."""

    model_config = SettingsConfigDict(
        env_prefix="LITFASS_", env_ignore_empty=True, extra="forbid", frozen=True, allow_inf_nan=False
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
    accent: str = Field("#a93420", pattern=r"^#?([0-9a-fA-F]{3}){1,2}$", description="The accent colour.")
    pages: DirectoryPath | None = Field(
        None, description="A folder with the imprint, privacy and accessibility pages, in Markdown."
    )
    segmenter: str = Field(
        "detr" if find_spec("transformers") else "none",
        pattern=r"^(none|(detr|mask-rcnn)(:weights=.+)?)$",
        description="What finds objects: `detr`, `mask-rcnn` or `none`.",
    )

    cors_origins: str = Field(
        "", description="Origins whose pages may call the API, with commas between, or `*`."
    )
    embed_origins: Annotated[tuple[str, ...], NoDecode] = Field(
        (),
        description="Origins whose pages may embed the strip of similar items, with commas between, or `*`.",
    )
    public_url: str = Field(
        "", pattern=r"^(https?://[^\s?#]+)?$", description="The site's address, for links that leave it."
    )
    url_prefix: str = Field(
        "",
        pattern=r"^(/[\w.~-]+)*/?$",
        description="A sub-path such as `/posters`, if the proxy passes it on.",
    )

    public_pixels: int = Field(
        PUBLIC_PIXELS,
        ge=THUMBNAIL_SIDE,
        description="The longest side in which all but the staff see a picture.",
    )
    tile_cache_mb: float = Field(
        2000,
        ge=0,
        allow_inf_nan=False,
        description="The most megabytes of cached tiles. With 0, only previews serve.",
    )

    max_upload_mb: float = Field(100, gt=0, description="The most megabytes that one request may carry.")
    max_upload_megapixels: float = Field(
        250, gt=0, description="The most megapixels in one uploaded picture."
    )
    upload_timeout: float = Field(
        20, gt=0, description="Seconds within which an upload's next 64 KB must arrive."
    )

    reading_room: Annotated[tuple[Network, ...], NoDecode] = Field(
        (), description="The reading room's addresses and ranges, with commas between."
    )
    trusted_proxies: Annotated[tuple[Network, ...] | None, NoDecode] = Field(
        None, description="The addresses and ranges of the proxies in front of the server, or `none`."
    )
    login_hours: float = Field(12, gt=0, le=24 * 366, description="How long a login lasts.")
    oidc_issuer: str = Field("", pattern=r"^(https?://\S+)?$", description="An OpenID Connect provider.")
    oidc_client_id: str = Field("", description="This site's client at that provider.")
    oidc_client_secret: SecretStr = Field(SecretStr(""), description="That client's secret.")
    oidc_claim: str = Field("email", description="The claim that gives a user's name.")

    @field_validator("reading_room", "trusted_proxies", mode="before")
    @classmethod
    def _parse_networks(cls, value: Any) -> tuple[Network, ...] | None:
        parts = value.replace(",", " ").split() if isinstance(value, str) else value
        return None if parts is None else () if parts == ["none"] else tuple(map(_parse_network, parts))

    @field_validator("accent")
    @classmethod
    def _spell_out_colour(cls, value: str) -> str:
        digits = value.removeprefix("#")
        return "#" + (digits if len(digits) == 6 else "".join(2 * digit for digit in digits))

    @field_validator("embed_origins", mode="before")
    @classmethod
    def _parse_origins(cls, value: Any) -> tuple[str, ...]:
        """They become part of a header, in which a browser would ignore a wrong one without a word."""
        parts = value.replace(",", " ").split() if isinstance(value, str) else value
        origins = tuple(part.lower().rstrip("/") for part in parts)
        for origin in origins:
            if not _ORIGIN.fullmatch(origin):
                raise ValueError(
                    f"{origin!r} is not an origin such as https://opac.example.org, with no path"
                )
        return origins

    @field_validator("trusted_proxies")
    @classmethod
    def _demand_proxies(cls, value: object, info: ValidationInfo) -> object:
        """Nothing tells a proxy that sends no header from a reader, and all its clients would be let in."""
        if value is None and info.data.get("reading_room"):
            raise ValueError("with a reading room, name the proxies in front of the server, or write `none`")
        return value

    @field_validator("oidc_client_id")
    @classmethod
    def _demand_client(cls, value: str, info: ValidationInfo) -> str:
        if bool(value) != bool(info.data.get("oidc_issuer")):
            raise ValueError("set both this and LITFASS_OIDC_ISSUER, or neither")
        return value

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
            variable = f"LITFASS_{str(problem['loc'][0]).upper()}"
            raise LitfassError(f"{variable}: {in_plain_words(problem)}") from None

    @property
    def tile_cache_bytes(self) -> int:
        return int(self.tile_cache_mb * 1e6)

    @property
    def max_upload_bytes(self) -> int:
        return int(self.max_upload_mb * 1e6)

    @property
    def max_upload_pixels(self) -> int:
        return int(self.max_upload_megapixels * 1e6)

    @property
    def proxies(self) -> tuple[Network, ...]:
        return self.trusted_proxies or ()

    @property
    def allowed_origins(self) -> set[str]:
        return {origin.strip().rstrip("/") for origin in self.cors_origins.split(",")} - {""}
