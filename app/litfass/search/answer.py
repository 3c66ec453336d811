"""What a search returns. `to_json` is the document that the API and `litfass search --json` print."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from litfass.identify import Kind
from litfass.search.item import Item

Outline: TypeAlias = list[tuple[float, float]]
Verdict: TypeAlias = Literal["held", "not-held", "unknown", "unchecked"]
Reason: TypeAlias = Literal["title", "catalogue", "lettering", "description", "picture", "colour"]


@dataclass(frozen=True, kw_only=True)
class Result(Item):
    """`distance` is null where nothing ranks by distance. `copies` counts the items folded into this one."""

    distance: float | None = None
    why: list[Reason] = field(default_factory=list)
    copies: int = 0


@dataclass(frozen=True, kw_only=True)
class Match(Item):
    """Outlines are in pixels of the upright originals: `outline` on the query, `item_outline` on the item."""

    kind: Kind
    example: int  # Which of the query's pictures it was found in: uploads first, then items.
    inliers: int
    agreement: float
    outline: Outline
    item_outline: Outline
    homography: list[list[float]]  # Item -> query.


@dataclass(frozen=True)
class Object:
    """`region` can be sent back as the parameter of that name."""

    label: str
    score: float
    region: str


@dataclass(frozen=True)
class YearCount:
    year_from: int
    year_to: int
    count: int


@dataclass(frozen=True)
class ValueCount:
    value: str
    count: int


@dataclass(frozen=True)
class Facets:
    years: list[YearCount]
    columns: dict[str, list[ValueCount]]
    distinct: dict[str, int]  # How many values each column has among what was found.


@dataclass(frozen=True)
class Answer:
    """Each result and match is the best picture of an object. `total` counts the objects that were found.

    `identified` says whether the check for copies ran and was conclusive: only then does no match mean "not held".
    `verdicts` says that for each picture. `follows` has the ids of the held pictures that stand in for uploads.
    `word_hits` counts the results that have the words, and `unfinished` names the stages that indexing has yet to finish.
    """

    descriptor: str
    identified: bool
    verdicts: list[Verdict]
    matches: list[Match]
    shared_parts: list[Match]
    follows: list[str]
    results: list[Result]
    more: bool
    total: int
    folded: int  # How many of those are folded into another.
    word_hits: int | None
    facets: Facets | None
    objects: list[Object] | None  # Empty: none was found, so the whole picture was used.
    unfinished: list[str]

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = _plain(self)
        return document


def _plain(value: Any) -> Any:
    if isinstance(value, Item):
        return value.to_json()
    if isinstance(value, list):
        return [_plain(member) for member in value]
    if isinstance(value, dict) or hasattr(value, "__dataclass_fields__"):
        return {
            name: _plain(member)
            for name, member in (value if isinstance(value, dict) else vars(value)).items()
        }
    return value
