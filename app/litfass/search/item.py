"""One picture of the collection, as an audience sees it."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any


@dataclass(frozen=True)
class ObjectSummary:
    """`id` is that of the object's oldest picture. Both it and the count know only what the audience may see."""

    id: str
    pictures: int


@dataclass(frozen=True, kw_only=True)
class Item:
    """`path` is relative to its source. `page` counts from 1 in a file of several, and is otherwise null.

    `crop` is the sheet within the scan, as x, y, width and height in shares, or null. `level` is its access level.
    """

    row: int
    id: str
    path: str
    width: int
    height: int
    metadata: dict[str, str]
    object: ObjectSummary
    page: int | None = None
    crop: list[float] | None = None
    level: str = "public"

    @property
    def title(self) -> str:
        return self.metadata.get("title") or PurePosixPath(self.path).stem

    @property
    def sheet_size(self) -> tuple[int, int]:
        """The width and height of what the thumbnail shows, in the original's pixels."""
        *_, width, height = self.crop or (1, 1)
        return max(1, round(width * self.width)), max(1, round(height * self.height))

    def to_json(self) -> dict[str, Any]:
        document = vars(self) | {"object": vars(self.object).copy()}
        del document["row"]
        return document
