"""The one search path, shared by the pages, the API, the command line and Python."""

from litfass.search.answer import Answer, Match, Result
from litfass.search.collection import Collection
from litfass.search.example import Example
from litfass.search.query import Query

__all__ = ["Answer", "Collection", "Example", "Match", "Query", "Result"]
