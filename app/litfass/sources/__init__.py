"""Where pictures and their records come from."""

import re
from pathlib import Path

from litfass.sources.folder import FolderSource
from litfass.sources.source import Harvested, Listing, Original, Source, Stamp

__all__ = ["Harvested", "Listing", "Original", "Source", "Stamp", "is_address", "open_source"]


def is_address(location: object) -> bool:
    return bool(re.match(r"[a-z][\w+.-]+://", str(location), re.IGNORECASE))


def open_source(
    location: str, scratch: Path, rate: float, language: str, apart: tuple[str, ...] = ()
) -> Source:
    """Choose the kind of source by its location. Nothing is read or fetched yet."""
    if not is_address(location):
        return FolderSource(location)
    from litfass.sources.iiif import IiifSource

    return IiifSource(location, scratch, rate, language, apart)
