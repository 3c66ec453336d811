"""What a run, or a decision, did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from litfass.arrays import Mask
from litfass.catalogue.access import Access, Levels
from litfass.catalogue.levels import Level
from litfass.catalogue.names import printable
from litfass.store.layout import Layout
from litfass.store.state import SourceRecord


@dataclass(frozen=True)
class Failure:
    path: str
    reason: str
    source: str = field(default="", compare=False)


@dataclass(frozen=True)
class RowProblem:
    table: str
    line: int
    reason: str


@dataclass(frozen=True)
class TableReport:
    table: str
    encoding: str  # Empty for a workbook.
    named_by: str  # The header of the column that names the pictures.
    public: dict[str, str]  # Each public field, with the header that it was read from.
    restricting: list[str]  # The headers of the columns that decide access.
    dates_not_understood: int


@dataclass(frozen=True)
class LevelChange:
    id: str
    path: str
    level: str


@dataclass
class AccessReport:
    published: list[LevelChange] = field(default_factory=list)  # New, and seen by the public.
    released: list[LevelChange] = field(default_factory=list)  # Less restricted than before.
    restricted: list[LevelChange] = field(default_factory=list)  # More restricted than before.
    withheld: int = 0  # The pictures in the whole store that the public doesn't see.

    def to_json(self) -> dict[str, Any]:
        return {
            name: [getattr(one, "__dict__", one) for one in value] if isinstance(value, list) else value
            for name, value in vars(self).items()
        }


@dataclass
class IndexReport(AccessReport):
    """What one run did, in pictures. One whose file was renamed counts as `updated`."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    derivatives: int = 0  # Files in the whole store that are another version of a picture.
    ignored: int = 0  # Files that aren't pictures, going by their extension, or that are excluded.
    failed: list[Failure] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)  # What was left undone to be safe, and how to do it.
    described: int = 0  # Pictures that a table's row was found for.
    rows_skipped: list[RowProblem] = field(default_factory=list)
    tables: list[TableReport] = field(default_factory=list)
    stages_left_out: dict[str, str] = field(default_factory=dict)  # Each with why it couldn't start.
    dry_run: bool = False

    def summary(self) -> str:
        counts = {
            "added": self.added,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "removed": self.removed,
            "failed": len(self.failed),
        }
        more = {
            "described by the table": self.described,
            "withheld": self.withheld,
            "derivatives": self.derivatives,
            "other files ignored": self.ignored,
        }
        summary = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        summary += "".join(f"; {what}: {count:,}" for what, count in more.items() if count)
        return f"Dry run, nothing was changed: {summary}" if self.dry_run else summary

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "failed": [{"path": one.path, "reason": one.reason} for one in self.failed]
        }

    def fail(self, source: SourceRecord, path: bytes, reason: str) -> None:
        self.failed.append(Failure(printable(path), reason, source.shown_location))


class Standing(NamedTuple):
    """Which pictures a store has, and who sees them. Each array is of shape (pictures,)."""

    current: Mask
    waiting: Mask  # Hidden until it has been compared with the restricted pictures.
    levels: Levels

    @classmethod
    def of(cls, layout: Layout, access: Access) -> "Standing":
        waiting = np.zeros(layout.picture_count, bool)
        waiting[layout.pictures[layout.unchecked & layout.leading]] = access.own.any()
        return cls(layout.row_of_picture >= 0, waiting, access.levels)

    def padded(self, count: int) -> "Standing":
        added = (0, count - len(self.levels))
        return Standing(np.pad(self.current, added), np.pad(self.waiting, added), np.pad(self.levels, added))


def compare(
    before: Standing,
    after: Standing,
    names: Callable[[Sequence[int]], dict[int, tuple[str, str]]],
    report: AccessReport,
) -> None:
    """Note in the report whose level has changed. `names` gives pictures' ids and paths."""
    before = before.padded(len(after.current))
    shown = after.current & ~after.waiting
    is_public = shown & (after.levels <= Level.THUMBNAIL)
    released = shown & (after.levels < before.levels)

    def listed(mask: Mask) -> list[LevelChange]:
        pictures = np.flatnonzero(mask).tolist()
        named = names(pictures)
        labels = [level.label for level in Level]
        return [LevelChange(*named[picture], labels[after.levels[picture]]) for picture in pictures]

    report.published = listed(is_public & ~released & (~before.current | before.waiting))
    report.released = listed(released)
    report.restricted = listed(after.current & before.current & (after.levels > before.levels))
    report.withheld = int(np.count_nonzero(after.current & ~is_public))
