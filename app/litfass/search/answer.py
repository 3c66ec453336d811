"""What a search returns. `to_json` is the document that the API and `litfass search --json` print."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from litfass.identify import Kind
from litfass.store import Item

Outline: TypeAlias = list[tuple[float, float]]


@dataclass(frozen=True)
class Result(Item):
    distance: float | None = None
    copies: int = 0  # How many other items this one stands for, when groups are folded.

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "distance": self.distance, "copies": self.copies}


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

    def to_json(self) -> dict[str, Any]:
        own = ("kind", "example", "inliers", "agreement", "outline", "item_outline", "homography")
        return {**super().to_json(), **{name: getattr(self, name) for name in own}}


@dataclass(frozen=True)
class Answer:
    descriptor: str
    results: list[Result]
    more: bool
    identified: bool = False  # Whether the check ran, which is what gives an empty `matches` its meaning.
    matches: list[Match] = field(default_factory=list)
    shared_parts: list[Match] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "descriptor": self.descriptor,
            "identified": self.identified,
            "matches": [match.to_json() for match in self.matches],
            "shared_parts": [match.to_json() for match in self.shared_parts],
            "results": [result.to_json() for result in self.results],
            "more": self.more,
        }
