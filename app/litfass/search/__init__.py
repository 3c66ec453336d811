"""The one search path, shared by the pages, the API, the command line and Python."""

from litfass.search.answer import Answer, Match, Result
from litfass.search.capabilities import Capabilities
from litfass.search.collection import Collection
from litfass.search.example import Example
from litfass.search.item import Item
from litfass.search.query import Query
from litfass.search.values import Colour, Facet, Region
from litfass.search.view import View

__all__ = [
    "Answer",
    "Capabilities",
    "Collection",
    "Colour",
    "Example",
    "Facet",
    "Item",
    "Match",
    "Query",
    "Region",
    "Result",
    "View",
]
