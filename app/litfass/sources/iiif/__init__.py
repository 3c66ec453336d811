"""Harvest a IIIF Presentation 2 or 3 collection or manifest."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from litfass.sources.iiif.harvest import IiifSource

__all__ = ["IiifSource"]


def __getattr__(name: str) -> "type[IiifSource]":
    """Import the harvester on first use, so that `addresses` can be had without an HTTP client."""
    if name != "IiifSource":
        raise AttributeError(name)
    from litfass.sources.iiif.harvest import IiifSource

    return IiifSource
