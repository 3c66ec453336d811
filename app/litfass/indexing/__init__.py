"""Change a store: index its sources, decide about its pictures, and maintain it."""

from litfass.indexing.decisions import release, withhold
from litfass.indexing.maintenance import compact, find_duplicates
from litfass.indexing.options import IndexOptions
from litfass.indexing.report import Failure, IndexReport
from litfass.indexing.run import index

__all__ = [
    "Failure",
    "IndexOptions",
    "IndexReport",
    "compact",
    "find_duplicates",
    "index",
    "release",
    "withhold",
]
