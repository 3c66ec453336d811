"""Bring a store up to date with its sources."""

from litfass.indexing.copies import find_duplicates
from litfass.indexing.report import Failure, IndexReport
from litfass.indexing.run import index

__all__ = ["Failure", "IndexReport", "find_duplicates", "index"]
