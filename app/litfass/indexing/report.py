from dataclasses import asdict, dataclass, field
from typing import Any

from litfass.store.catalogue import printable


@dataclass(frozen=True)
class Failure:
    path: str
    reason: str


@dataclass(frozen=True)
class RowProblem:
    table: str
    line: int
    reason: str


@dataclass
class IndexReport:
    """What one run did. A renamed file counts as `updated`."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    ignored: int = 0  # Files that aren't pictures, going by their extension.
    failed: list[Failure] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)  # What was left undone to be safe, and how to do it.
    described: int = 0  # Pictures that a table's row was found for.
    rows_skipped: list[RowProblem] = field(default_factory=list)
    withheld: int = 0  # In the whole store.

    def fail(self, path: bytes, reason: str) -> None:
        self.failed.append(Failure(printable(path), reason))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
