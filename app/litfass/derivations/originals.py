"""Read the originals of items that the store already has."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

from litfass.errors import ImageError
from litfass.images import Picture
from litfass.sources import Stamp, open_source
from litfass.store import Snapshot, queries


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

    def read(self, rows: Sequence[int]) -> list[Picture] | None:
        """These pages of one file. None if the file has changed or is out of reach."""
        file, _ = self._files[rows[0]]
        source = self._sources.get(file.source)
        original = source.reopen(file.path, Stamp(file.size, file.version)) if source else None
        with suppress(ImageError, IndexError):
            if original:
                pages = original.pages()
                return [pages[max(0, self._files[row][1] - 1)] for row in rows]
        return None
