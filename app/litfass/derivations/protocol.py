"""What every derivation offers."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar, NamedTuple, TypeVar

from litfass.store import Snapshot
from litfass.store.compaction import Compaction
from litfass.store.writer import StoreWriter

T = TypeVar("T")

_COMMIT_SECONDS = 1.0
_COMMIT_ITEMS = 512
# Enough finished work may queue up to keep the cores busy during a commit or behind one huge scan.
AHEAD = 32


class Fault(NamedTuple):
    what: str
    repair: Callable[[StoreWriter], object]  # It raises a `LitfassError` if it can't.
    is_unfinished: bool = False


class Derivation(ABC):
    """It notes the rows that it has done in the store's progress table, so that any update resumes."""

    # Whether a long run updates it as it goes, rather than only at the end.
    keeps_pace: ClassVar[bool] = False
    # The stage of a full run that it belongs to. While that is planned, a plain run leaves it alone.
    stage: ClassVar[str] = ""

    @abstractmethod
    def update(self, writer: StoreWriter) -> None:
        """Catch up with the store's rows. If there is nothing to do, write nothing."""

    @abstractmethod
    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        """Find what is damaged or unfinished, without changing anything."""

    def compact(self, compaction: Compaction) -> None:
        """Write anew whatever refers to rows by their numbers. The progress table is seen to."""
        return

    def unfinished(self, what: str, done: int, rows: int) -> Iterator[Fault]:
        if done < rows:
            yield Fault(
                f"{what}, which is unfinished: {done:,} of {rows:,} rows", self.update, is_unfinished=True
            )


def batches(results: Iterable[T]) -> Iterator[list[T]]:
    """Group results into a commit about once a second."""
    batch: list[T] = []
    deadline = time.monotonic() + _COMMIT_SECONDS
    for result in results:
        batch.append(result)
        if len(batch) >= _COMMIT_ITEMS or time.monotonic() >= deadline:
            yield batch
            batch = []
            deadline = time.monotonic() + _COMMIT_SECONDS
    if batch:
        yield batch
