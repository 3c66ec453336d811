"""Visual search for libraries, archives and museums."""

import importlib
from typing import TYPE_CHECKING, Any

from litfass.errors import LitfassError
from litfass.machine import disable_telemetry

if TYPE_CHECKING:
    from litfass.evaluation import evaluate
    from litfass.indexing import IndexReport, compact, find_duplicates, index, release, withhold
    from litfass.search import Answer, Collection, Query

__all__ = [
    "Answer",
    "Collection",
    "IndexReport",
    "LitfassError",
    "Query",
    "compact",
    "evaluate",
    "find_duplicates",
    "index",
    "release",
    "withhold",
]

_HOMES = {
    "evaluation": ("evaluate",),
    "indexing": ("IndexReport", "compact", "find_duplicates", "index", "release", "withhold"),
    "search": ("Answer", "Collection", "Query"),
}

disable_telemetry()


def __getattr__(name: str) -> Any:
    """Import on first use, so that `litfass --help` is instant."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"litfass.{module}"), name)
    raise AttributeError(f"module 'litfass' has no attribute {name!r}")
