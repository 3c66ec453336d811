"""Harvest a IIIF Presentation 2 or 3 collection or manifest."""

from litfass.sources.iiif.harvest import IiifSource

__all__ = ["IiifSource"]
