"""Keep the derived search indexes in step with the matrices, at a cost that follows what was added.

An index is a few immutable parts of falling size. New rows make a small part, and parts of like size
are merged by building them anew from the matrix, which is also when a vocabulary is retrained.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.identify import as_points, build_segment
from litfass.indexing.pipeline import batches
from litfass.machine import in_parallel
from litfass.nearest import compressed
from litfass.nearest.landmarks import Landmarks
from litfass.progress import log
from litfass.store import KEYPOINTS, MAP, MatrixRecord, StoreWriter
from litfass.store.catalogue import IndexPart

_MERGE_RATIO = 4
_PLACED_AT_ONCE = 2048
# In rows. The largest parts bound a build's memory and time.
_LARGEST_KEYPOINT_PART, _LARGEST_VECTOR_PART = 2**17, 2**19
_LONGEST_TAIL, _ANNOUNCED_ROWS = 1000, 20_000
_FIRST_UPDATE_SECONDS, _UPDATE_SHARE = 10, 0.03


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


def update_indexes(writer: StoreWriter) -> None:
    for record in writer.matrices():
        if record.name == KEYPOINTS and record.rows:
            _update(
                writer,
                record,
                _LARGEST_KEYPOINT_PART,
                partial(build_segment, points=as_points(writer.map(record))),
            )
        elif _wants_compressing(record, writer.index_parts(record)):
            _update(
                writer,
                record,
                _LARGEST_VECTOR_PART,
                partial(compressed.build_part, matrix=writer.map(record)),
            )
    update_map(writer)


def _wants_compressing(record: MatrixRecord, parts: Sequence[IndexPart]) -> bool:
    """A short tail of new rows is searched exactly, which is quicker than a part of its own."""
    suitable = (
        record.recipe.get("parameters", {}).get("distance") == "cosine"
        and record.length <= compressed.LONGEST_VECTOR
    )
    return suitable and record.rows >= (parts[-1].stop + _LONGEST_TAIL if parts else compressed.FEWEST_ROWS)


def _update(writer: StoreWriter, record: MatrixRecord, largest: int, build: Callable[..., None]) -> None:
    for start, stop in ranges_to_build(writer.index_parts(record), record.rows, largest):
        if stop - start > _ANNOUNCED_ROWS:
            log.info("Building the search index of %s for %s items.", record.name, f"{stop - start:,}")
        rows = start + np.flatnonzero(writer.current_rows()[start:stop])
        writer.add_index_part(record, start, stop, partial(build, rows=rows))


def update_map(writer: StoreWriter) -> None:
    """Place new items on the map. A map of vectors that have since been replaced is dropped."""
    records = {record.fingerprint: record for record in writer.matrices()}
    for record in records.values():
        if record.name == MAP and record.recipe["from"] not in records:
            writer.drop_matrix(record)
        elif record.name == MAP and record.rows < records[record.recipe["from"]].rows:
            _place(writer, record, writer.map(records[record.recipe["from"]]))


def _place(writer: StoreWriter, record: MatrixRecord, vectors: NDArray[Any]) -> None:
    landmarks, starts = (
        Landmarks.load(writer.path / record.model_folder),
        range(record.rows, len(vectors), _PLACED_AT_ONCE),
    )
    for batch in batches(
        in_parallel(lambda start: landmarks.place(vectors[start : start + _PLACED_AT_ONCE], start), starts)
    ):
        writer.append([], {record.fingerprint: np.concatenate(batch)})


def keep_pace(writer: StoreWriter, commits: Iterable[None]) -> None:
    """During a long run, update the indexes as often as a small share of the time allows."""
    due = time.monotonic() + _FIRST_UPDATE_SECONDS
    for _ in commits:
        if (started := time.monotonic()) >= due:
            update_indexes(writer)
            due = time.monotonic() + max(_FIRST_UPDATE_SECONDS, (time.monotonic() - started) / _UPDATE_SHARE)
