"""Keep the search indexes in step with the matrices, at a cost that follows what was added.

An index is a few immutable parts of falling size. New rows make a small part, and parts of like size
are merged by building them anew from the matrix, which is also when a vocabulary is retrained.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from litfass.arrays import Mask
from litfass.derivations.protocol import Derivation, Fault
from litfass.identify import as_points, build_segment
from litfass.nearest import compressed
from litfass.progress import log
from litfass.recipe import KEYPOINTS
from litfass.store import IndexPart, MatrixRecord, Snapshot
from litfass.store.change import Change
from litfass.store.checksums import is_intact
from litfass.store.compaction import Compaction
from litfass.store.matrix import Matrix
from litfass.store.state import State
from litfass.store.writer import StoreWriter

_MERGE_RATIO = 4
# In rows. The largest parts bound a build's memory and time.
_LARGEST_KEYPOINT_PART = 2**17
_LARGEST_VECTOR_PART = 2**19
_LONGEST_TAIL = 1000
_ANNOUNCED_ROWS = 20_000


class SearchIndexes(Derivation):
    keeps_pace = True

    def update(self, writer: StoreWriter) -> None:
        for record in writer.state.matrices:
            if record.staleness in writer.state.progress:
                _refresh(writer, record)
        for record in writer.state.matrices:
            for start, stop in _due_ranges(record):
                snapshot = writer.snapshot()
                part = _build(writer, record, snapshot.matrix(record), snapshot.layout.current, start, stop)
                with writer.change() as change:
                    change.put_parts(record, start, [part])
                writer.tidy()

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        for record in snapshot.state.matrices:
            what = f"the search index of {record.name}"
            if damaged := [part for part in record.parts if not is_intact(snapshot.path / part.folder)]:
                yield Fault(what, partial(self._rebuild, record, damaged[0].start))
            elif record.staleness in snapshot.state.progress:
                yield from self.unfinished(what, snapshot.state.progress[record.staleness], record.rows)
            elif _due_ranges(record):
                yield from self.unfinished(what, record.indexed_rows, record.rows)

    def compact(self, compaction: Compaction) -> None:
        for old in compaction.writer.state.matrices:
            if old.parts:
                record, matrix = compaction.copied(old)
                for start, stop in _due_ranges(record):
                    part = _build(compaction.writer, record, matrix, np.ones(record.rows, bool), start, stop)
                    compaction.add_part(record, part)

    def _rebuild(self, record: MatrixRecord, start: int, writer: StoreWriter) -> None:
        with writer.change() as change:
            change.put_parts(record, start, [])
        self.update(writer)


def mark_stale(change: Change, before: State, record: MatrixRecord, row: int) -> None:
    """Note that a row has changed. Its old entry serves until the index is built again."""
    if row < record.indexed_rows:
        change.put_progress(record.staleness, min(row, before.progress.get(record.staleness, row)))


def _refresh(writer: StoreWriter, record: MatrixRecord) -> None:
    first = writer.state.progress[record.staleness]
    snapshot = writer.snapshot()
    parts = [
        _build(writer, record, snapshot.matrix(record), snapshot.layout.current, part.start, part.stop)
        for part in record.parts
        if part.stop > first
    ]
    with writer.change() as change:
        change.put_parts(record, first, parts)
        change.put_progress(record.staleness, None)
    writer.tidy()


def ranges_to_build(parts: Sequence[IndexPart], rows: int, largest: int) -> Iterator[tuple[int, int]]:
    """The new rows, merged with the last parts for as long as those aren't much larger."""
    start = parts[-1].stop if parts else 0
    if start == rows:
        return
    for part in reversed(parts):
        size = part.stop - part.start
        if size >= largest or size > _MERGE_RATIO * (rows - start):
            break
        start = part.start
    for first in range(start, rows, largest):
        yield first, min(rows, first + largest)


def _due_ranges(record: MatrixRecord) -> list[tuple[int, int]]:
    if record.name == KEYPOINTS:
        return list(ranges_to_build(record.parts, record.rows, _LARGEST_KEYPOINT_PART))
    is_suitable = record.recipe.distance == "cosine" and record.length <= compressed.LONGEST_VECTOR
    # A short tail of new rows is searched exactly, which is quicker than a part of its own.
    is_due = record.rows >= (record.indexed_rows + _LONGEST_TAIL if record.parts else compressed.FEWEST_ROWS)
    return (
        list(ranges_to_build(record.parts, record.rows, _LARGEST_VECTOR_PART))
        if is_suitable and is_due
        else []
    )


def _build(
    writer: StoreWriter, record: MatrixRecord, matrix: Matrix, current: Mask, start: int, stop: int
) -> IndexPart:
    if stop - start > _ANNOUNCED_ROWS:
        log.info("Building the search index of %s for %s items.", record.name, f"{stop - start:,}")
    rows = start + np.flatnonzero(current[start:stop])
    if record.name == KEYPOINTS:
        return writer.build_part(
            record, start, stop, partial(build_segment, points=as_points(matrix), rows=rows)
        )
    return writer.build_part(record, start, stop, partial(compressed.build_part, matrix=matrix, rows=rows))
