"""Read the originals of items that the store already has."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import TypeVar

from litfass.errors import ImageError
from litfass.images import Picture
from litfass.sources import Stamp, is_address, open_source
from litfass.sources.folder import FolderSource
from litfass.store import Snapshot, queries
from litfass.store.files import FileState

T = TypeVar("T")

_LARGE_FILE_BYTES = 2**20


def locate(snapshot: Snapshot, file: FileState) -> Path | None:
    """Where a file lies. None if it has changed, is out of reach, or is a canvas."""
    source = snapshot.state.sources.get(file.source)
    if source is None or is_address(source.location):
        return None
    original = FolderSource(source.location).reopen(file.path, Stamp(file.size, file.version))
    return original.content if original and isinstance(original.content, Path) else None


class Originals:
    def __init__(self, snapshot: Snapshot, rows: Sequence[int]) -> None:
        configuration = snapshot.state.configuration
        self._sources = {
            number: open_source(source.location, snapshot.path, configuration.rate, configuration.language)
            for number, source in snapshot.state.sources.items()
        }
        self._files = dict(zip(rows, queries.files_of(snapshot, rows), strict=True))

    def by_file(self) -> list[list[int]]:
        """The rows, with the pages of each file together."""
        return [list(rows) for _, rows in groupby(self._files, lambda row: self._files[row][0])]

    def is_costly(self, row: int) -> bool:
        """Whether a row's file is large, or a canvas, which has no size."""
        file, _ = self._files[row]
        return not 0 < file.size < _LARGE_FILE_BYTES

    def apply(self, work: Callable[[int, Picture], T], rows: Sequence[int]) -> dict[int, T]:
        """Do some work on these pages of one file. Those that have changed or are out of reach are left out."""
        file, _ = self._files[rows[0]]
        source = self._sources.get(file.source)
        original = source.reopen(file.path, Stamp(file.size, file.version)) if source else None
        wanted = {max(1, self._files[row][1]): row for row in rows}
        results = {}
        with suppress(ImageError):
            for page, picture in enumerate(islice(original.pages() if original else (), max(wanted)), 1):
                if page in wanted:
                    results[wanted[page]] = work(wanted[page], picture)
        return results
