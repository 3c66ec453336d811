"""Decode each file once, on every core, and commit the results about once a second."""

import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeVar

from numpy.typing import NDArray

from litfass.errors import ImageError
from litfass.images import Picture, read_picture
from litfass.indexing.changes import Pending
from litfass.indexing.columns import Column
from litfass.indexing.report import IndexReport
from litfass.indexing.sources import Place
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.sources import Source
from litfass.sources.folder import join
from litfass.store import FileState, NewItem, StoreWriter, render_previews
from litfass.store.descriptions import Fields, Layer

T = TypeVar("T")

_COMMIT_SECONDS = 1.0
_COMMIT_ITEMS = 512
# Enough finished work may queue up to keep the cores busy during a commit or behind one huge scan.
AHEAD = 32


@dataclass(frozen=True)
class Decoded:
    item: NewItem
    prepared: list[NDArray[Any]]


def decode(source: Source, columns: Sequence[Column], file: Pending) -> Decoded | str:
    """All the work on one file, or why it failed. It runs on any thread, process or node."""
    try:
        digest, picture = source.read(file.path)
    except ImageError as error:
        return str(error)
    item = NewItem(
        FileState(*file[:4], digest), picture.width, picture.height, render_previews(picture), file.replaces
    )
    return Decoded(item, [column.prepare(picture) for column in columns])


def batches(results: Iterable[T]) -> Iterator[list[T]]:
    batch: list[T] = []
    deadline = time.monotonic() + _COMMIT_SECONDS
    for result in results:
        batch.append(result)
        if len(batch) >= _COMMIT_ITEMS or time.monotonic() >= deadline:
            yield batch
            batch, deadline = [], time.monotonic() + _COMMIT_SECONDS
    if batch:
        yield batch


def add_files(
    writer: StoreWriter,
    columns: Sequence[Column],
    files: Sequence[Pending],
    outcomes: Generator[Decoded | str, None, None],
    descriptions: Mapping[Place, Mapping[Layer, Fields]],
    report: IndexReport,
) -> Iterator[None]:
    """Commit each file's outcome. Yields after each commit."""
    with progress_bar("Indexing", len(files)) as bar, closing(outcomes):
        for batch in batches(zip(files, outcomes, strict=True)):
            decoded = []
            for file, outcome in batch:
                if isinstance(outcome, str):
                    report.fail(file.path, outcome)
                else:
                    decoded.append(
                        (replace(outcome.item, description=descriptions.get(file[:2], {})), outcome.prepared)
                    )
            if decoded:
                items, prepared = zip(*decoded, strict=True)
                writer.append(items, _finish(columns, prepared))
                replaced = sum(item.replaces is not None for item in items)
                report.updated += replaced
                report.added += len(items) - replaced
            bar.update(len(batch))
            yield


def catch_up(writer: StoreWriter, columns: Sequence[Column]) -> None:
    """Compute new matrices for the items that the store already holds, and nothing else."""
    behind = [column for column in columns if column.record.rows < writer.rows]
    if not behind:
        return
    sources, files = writer.sources(), writer.files()
    stops = sorted({column.record.rows for column in behind} | {writer.rows})
    with progress_bar("Describing", writer.rows - stops[0]) as bar:
        for start, stop in pairwise(stops):
            due = [column for column in behind if column.record.rows <= start]

            def describe(row: int, due: Sequence[Column] = due) -> Sequence[NDArray[Any] | None]:
                if row not in files:
                    return [None] * len(due)
                picture = reread(writer, row, files[row], sources)
                return [column.prepare(picture) for column in due]

            with closing(in_parallel(describe, range(start, stop), ahead=AHEAD)) as results:
                for batch in batches(results):
                    writer.append([], _finish(due, batch))
                    bar.update(len(batch))


def reread(writer: StoreWriter, row: int, file: FileState, sources: Mapping[int, str]) -> Picture:
    """The original, which gives what a fresh build would; if that has changed or gone, the preview."""
    path = join(sources[file.source], file.path)
    with suppress(OSError, ImageError):
        status = path.stat()
        if (status.st_size, status.st_mtime_ns) == (file.size, file.mtime_ns):
            return read_picture(path)
    return read_picture(writer.preview(row, "preview"))


def _finish(
    columns: Sequence[Column], prepared: Sequence[Sequence[NDArray[Any] | None]]
) -> dict[str, NDArray[Any]]:
    by_column = zip(*prepared, strict=True)
    return {
        column.record.fingerprint: column.finish(values)
        for column, values in zip(columns, by_column, strict=True)
    }
