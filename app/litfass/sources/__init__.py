"""Where pictures and their descriptions come from."""

import re
from typing import Protocol

from litfass.images import Picture
from litfass.sources.folder import Listing


class Source(Protocol):
    location: str

    def walk(self) -> Listing: ...

    def digest(self, path: bytes) -> bytes | None:
        """Of the content, if that is cheap to know."""

    def read(self, path: bytes) -> tuple[bytes, Picture]:
        """The content's digest, and the picture. Raises `ImageError`."""

    def finish(self) -> None:
        """Called once everything that was listed has been indexed."""


def is_address(location: object) -> bool:
    return bool(re.match(r"[a-z][\w+.-]+://", str(location), re.IGNORECASE))
