"""Decode and describe files in other processes, so that a decoder's crash fails one file and no more.

The results come back in order to this process, the one writer.
"""

from collections import deque
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeAlias

from litfass.cropping import find_sheet
from litfass.derivations.builders import MatrixBuilder, Prepared, unload_models
from litfass.derivations.protocol import AHEAD
from litfass.errors import ImageError
from litfass.indexing.changes import Pending
from litfass.machine import in_parallel
from litfass.sources import Original, Source
from litfass.store import Page, render_previews

_FILES_PER_TASK = 8
_TASKS_PER_WORKER = 4


class Work(NamedTuple):
    """What is to be done with each picture."""

    builders: Sequence[MatrixBuilder]
    crops: bool


class Decoded(NamedTuple):
    digest: bytes
    pages: list[Page]
    prepared: list[list[Prepared]]  # For each page, for each matrix.


# A file, or why it can't be had.
Opened: TypeAlias = Original | str
Result: TypeAlias = Decoded | str


class Pool(Protocol):
    """Processes, here or on a cluster, that run `decode_files`."""

    size: int

    def submit(self, files: Sequence[Opened]) -> Any: ...

    def result(self, task: Any) -> list[Result] | None:
        """Wait for a task. None if its process died."""

    def close(self, *, abort: bool) -> None: ...


def decode_files(work: Work, files: Sequence[Opened]) -> list[Result]:
    """All the work on some files."""
    unload_models(besides=work.builders)
    return [file if isinstance(file, str) else _decode(work, file) for file in files]


def _decode(work: Work, file: Original) -> Result:
    try:
        decoded = Decoded(file.digest(), [], [])
        for picture in file.pages():
            crop = find_sheet(picture.pixels) if work.crops else None
            decoded.pages.append(Page(picture.width, picture.height, render_previews(picture), crop))
            decoded.prepared.append([builder.prepare(picture, crop) for builder in work.builders])
    except ImageError as error:
        return str(error)
    return decoded


def decode_all(
    sources: Mapping[int, Source],
    work: Work,
    files: Sequence[Pending],
    ray: str | None,
) -> Generator[Result, None, None]:
    from litfass.indexing.pools import ClusterPool, LocalPool

    def open_file(file: Pending) -> Opened:
        try:
            return sources[file.source].open(file.path)
        except ImageError as error:
            return str(error)

    pool: Pool = ClusterPool(ray, work) if ray else LocalPool(work, len(files))
    is_remote = any(source.version_identifies_content for source in sources.values())
    opened = in_parallel(open_file, files, ahead=AHEAD) if is_remote else (open_file(file) for file in files)
    per_task = 1 if is_remote else min(_FILES_PER_TASK, 1 + len(files) // (8 * _TASKS_PER_WORKER * pool.size))
    has_finished = False
    try:
        with closing(opened):
            yield from _in_tasks(pool, opened, per_task)
        has_finished = True
    finally:
        pool.close(abort=not has_finished)


def _in_tasks(pool: Pool, files: Iterable[Opened], per_task: int) -> Generator[Result, None, None]:
    running: deque[tuple[Any, list[Opened]]] = deque()

    def collect() -> list[Result]:
        task, some = running.popleft()
        if results := pool.result(task):
            return results
        # To find the file to blame, each is tried alone while nothing else runs.
        for other, _ in running:
            pool.result(other)
        return [(pool.result(pool.submit([file])) or ["decoding it crashed the worker"])[0] for file in some]

    remaining = iter(files)
    while some := list(islice(remaining, per_task)):
        running.append((pool.submit(some), some))
        if len(running) >= _TASKS_PER_WORKER * pool.size * _FILES_PER_TASK // per_task:
            yield from collect()
    while running:
        yield from collect()
